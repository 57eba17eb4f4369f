// A plan with one step of each outcome, and a scripted model that works through it.
import { commitAll } from './git.ts';
import { say, sh, use } from './model.ts';
import { project } from './project.ts';

const testOf = (...lines: string[]) =>
  `import assert from 'node:assert';\nimport { parse } from '../parse.js';\n${lines.join('\n')}\n`;

const FILES = {
  'package.json': '{ "type": "module" }\n',
  'README.md': '# Parse\n',
  'parse.js':
    'const RADIX = 16;\nconst f = (text) => parseInt(text, RADIX);\n\nexport function parse(text) {\n  return f(text);\n}\n',
  'test/plain.js': testOf("assert.equal(parse('7'), 7);"),
  'test/empty.js': testOf("assert.equal(parse(''), 0);"),
  'test/spaces.js': testOf("assert.equal(parse('0 7'), 7);"),
  'test/signs.js': testOf("assert.equal(parse('-1'), -1);", "assert.equal(parse('-1'), 1);"),
  'test/radix.js': testOf("assert.equal(parse('10'), 16);"),
  'plan.md': `1. Parser
   - [ ] Read an empty text as zero
     check: node test/empty.js
   - [ ] Allow spaces between digits
     check: node test/spaces.js
   - [ ] Rename the helper
     check: node test/plain.js
2. Signs
   - [ ] Support negative numbers
     check: node test/signs.js
   - [ ] Document the sign rule
3. Radix
   - [ ] Change the default radix
     check: node test/radix.js
4. Docs
   - [ ] Update the README
`,
};

const WORK = {
  1.1: "sed -i 's/  return f/  if (!text) return 0;\\n&/' parse.js",
  1.2: `sed -i 's/f(text);/f(text.replaceAll(" ", ""));/' parse.js`,
  1.3: "sed -i 's/ f\\b/ toNumber/' parse.js",
  2.1: "echo '// A sign is allowed.' >> parse.js",
  3.1: "sed -i 's/16/10/' parse.js test/radix.js",
  4.1: "printf '\\nReads decimal numbers.\\nSpaces are allowed.\\n' >> README.md",
};

/** The step that a request's conversation was last told to do. */
export const stepAsked = ({ messages }): string | undefined =>
  [...JSON.stringify(messages.slice(1)).matchAll(/Do step ([\d.]+) now/g)].at(-1)?.[1];

export const claimStep = (stepId: string) => use('plan', { action: 'complete_step', taskId: stepId[0], stepId });

function nightModel(request) {
  const [id, last] = [stepAsked(request)!, request.messages.at(-1)];
  if (/Do step/.test(last.content)) return sh(WORK[id]);
  if (/only with these tests changed/.test(last.content)) return say('The test asserted the old default.');
  return /last try/.test(last.content) ? say('The two assertions contradict each other.') : claimStep(id);
}

export async function nightProject() {
  const wilk = await project({ files: FILES, script: nightModel, settings: { price: { input: 3, output: 15 } } });
  return { ...wilk, git: commitAll(wilk.path('.')) };
}
