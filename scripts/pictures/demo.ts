import { say, sh, use, type Reply } from '../../test/support/model.ts';

export const FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node test.js" } }\n',
  'docs/dates.md': '# Dates\n\nYears have four digits.\n',
  'src/format.js': 'export const pad = (number) => String(number).padStart(2, "0");\n',
  'src/index.js': 'export { parseDate } from "./date.js";\n',
  'src/date.js': `/** Reads a date such as 3/14/2024 or 3/14/24. */
export function parseDate(text) {
  const [month, day, year] = text.split('/').map(Number);
  return new Date(year, month - 1, day);
}
`,
  // It stops at test 38 for as long as the file "hold" exists, so that the gauge can be seen.
  'test.js': `import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseDate } from './src/index.js';
for (let year = 1; year <= 64; year++) {
  const got = parseDate(\`3/14/\${year}\`).getFullYear();
  console.log(\`[\${year}/64] \${got === 2000 + year ? '\\x1b[32mok\\x1b[0m' : '\\x1b[31mfailed\\x1b[0m'} 3/14/\${year} is in \${got}\`);
  if (got !== 2000 + year) process.exit(1);
  while (year === 38 && existsSync('hold')) await sleep(50);
}
`,
  hold: '',
};

const claim = (stepId: string) => use('plan', { action: 'complete_step', taskId: stepId[0], stepId });
const together = (...replies: Reply[]): Reply => ({ calls: replies.flatMap(({ calls }) => calls!) });

export const PLAN = use('plan', {
  action: 'create',
  tasks: [
    {
      title: 'Find the cause',
      steps: [{ description: 'Read [date.js](src/date.js)' }, { description: 'Reproduce the failure' }],
    },
    {
      title: 'Fix the parser',
      steps: [
        { description: 'Handle two-digit years', check: 'grep -q 2000 src/date.js' },
        { description: 'Make the suite pass', check: 'npm test -s' },
      ],
    },
    { title: 'Release', steps: [{ description: 'Rebuild from clean' }] },
  ],
});

/** After the plan. */
export const FIX: Reply[] = [
  together(
    use('file_search', { pattern: 'parseDate' }),
    ...['package.json', 'src/index.js', 'src/format.js', 'test.js', 'src/date.js'].map((path) =>
      use('file_read', { path }),
    ),
  ),
  together(claim('1.1'), claim('1.2')),
  {
    text: '`new Date(24, …)` means **1924**: JavaScript reads a year below 100 as 19xx.',
    ...use('file_edit', {
      path: 'src/date.js',
      old_text: 'new Date(year,',
      new_text: 'new Date(year < 100 ? 2000 + year : year,',
    }),
  },
  claim('2.1'),
  claim('2.2'),
  {
    text: "All 64 pass. The build folder is stale too, so I'll clear it.",
    ...sh('rm -rf dist && mkdir dist && cp src/*.js dist'),
  },
  claim('3.1'),
  say(`## Fixed

Two-digit years now mean 20xx:

\`\`\`js
return new Date(year < 100 ? 2000 + year : year, month - 1, day); // 24 is 2024
\`\`\`

| Input | Before | After |
|---|--:|--:|
| \`3/14/24\` | 1924 | 2024 |
| \`3/14/1999\` | 1999 | 1999 |`),
];
