import { describe, expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/index.ts';
import { withMarker } from '../../src/plan/markdown/item-line.ts';
import { planFenceIn, readDraft } from '../../src/plan/markdown/read.ts';
import { publicPlan } from '../../src/report/public-json.ts';

const outline = (markdown) =>
  parsePlan(markdown).tasks.map(({ title, steps }) => [title, ...steps.map(({ description }) => description)]);
const steps = (markdown) => parsePlan(markdown).tasks.flatMap((task) => task.steps);

const CLEAN = `1. Сборка
   - [x] Fetch
   - [ ] 编译 [main](src/main.c)
     run: make all
     check: test -f main
2. Ship
   - [!] Upload
`;

describe('the same plan as the clean file', () => {
  test.each([
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['a BOM', `\ufeff${CLEAN}`],
    ['tabs', CLEAN.replace(/^ {5}/gm, '\t\t').replace(/^ {3}/gm, '\t')],
    ['no-break spaces', CLEAN.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length))],
    ['* bullets', CLEAN.replaceAll('- [', '* [')],
    ['+ bullets', CLEAN.replaceAll('- [', '+ [')],
    ['• bullets', CLEAN.replaceAll('- [', '• [')],
    ['no space after the bullet', CLEAN.replaceAll('- [', '-[')],
    ['1)', CLEAN.replace(/^(\d)\./gm, '$1)')],
    ['numbers over 9', CLEAN.replace(/^(\d)\./gm, '100$1.')],
    ['two spaces', CLEAN.replace(/^ /gm, '')],
    ['eight spaces', CLEAN.replace(/^ {3}/gm, ' '.repeat(8))],
    ['flush bullets', CLEAN.replace(/^ {3}/gm, '')],
    ['flush bullets and blank lines', CLEAN.replace(/^ {3}/gm, '').replaceAll('\n', '\n\n')],
    ['all of it indented', CLEAN.replace(/^/gm, '    ')],
    ['all of it quoted', CLEAN.replace(/^(?=.)/gm, '> ')],
    ['blank lines', CLEAN.replaceAll('\n', '\n\n')],
    ['trailing spaces', CLEAN.replaceAll('\n', '  \n')],
    ['prose between items', CLEAN.replace(/^(?=2| +- )/gm, '\nSome prose.\n\n')],
    ['prose with no blank line', CLEAN.replace(/^(?=2)/m, 'Some prose.\n')],
    ['a wrapped line', CLEAN.replace('编译 ', '编译\n     ')],
    ['a title and front matter', `---\ntags:\n  - [ ] no\n---\n# Title\n\n${CLEAN}`],
    ['details', `<details>\n${CLEAN}</details>\n`],
    ['comments', `<!--\n- [ ] no\n\n1. no\n-->\n${CLEAN.replace('Fetch', 'Fetch <!-- id: 1 -->')}`],
    ['a fence', CLEAN.replace('Fetch\n', 'Fetch\n         ```\n         - [ ] no\n         ```\n')],
    ['Run: in capitals', CLEAN.replace('run:', 'RUN:').replace('check:', 'Check :')],
    ['bold labels', CLEAN.replace('run:', '**Run:**').replace('check:', '**Check**:')],
    ['bold lines', CLEAN.replace(/(run|check): .*/g, '**$&**')],
    ['outline numbers', CLEAN.replaceAll('- [', '1.1 [')],
    ['letters', CLEAN.replaceAll('- [', 'a) [')],
    ['front matter in another script', `---\nназва:\n  - [ ] no\n---\n${CLEAN}`],
    ['a link definition', `${CLEAN}\n[x]: https://x.test\n`],
    ['commands in backticks', CLEAN.replace(/(run|check): (.*)/g, '$1: `$2` (of course)')],
    ['lines in backticks', CLEAN.replace(/(run|check): .*/g, '`$&`')],
    ['sub-bullets', CLEAN.replace(/run:|check:/g, '- $&')],
    ['commands level with their step', CLEAN.replace(/^ {5}/gm, '   ')],
    ['a fenced command', CLEAN.replace('make all', '\n     ```sh\n     make all\n     ```')],
    ['a command on the next line', CLEAN.replace('make all', '\n       make all')],
  ])('with %s', (_name, markdown) => {
    expect(publicPlan(parsePlan(markdown))).toEqual(publicPlan(parsePlan(CLEAN)));
  });

  test('which is this', () => {
    expect(outline(CLEAN)).toEqual([
      ['Сборка', 'Fetch', '编译 [main](src/main.c)'],
      ['Ship', 'Upload'],
    ]);
    expect(steps(CLEAN)[1]).toMatchObject({ id: '1.2', run: 'make all', check: 'test -f main' });
  });
});

test.each([
  ['a bare checklist', '- [ ] a\n- [x] b', [['Checklist', 'a', 'b']]],
  [
    'headings with items',
    '# T\n## 1. A\n- [ ] a\n## Empty\n- prose\n\nB\n--\n- [ ] b',
    [
      ['A', 'a'],
      ['B', 'b'],
    ],
  ],
  [
    'an item with items',
    '# H\n- [ ] a\n- P\n  - [ ] b\n- [ ] c',
    [
      ['H', 'a'],
      ['P', 'b'],
      ['H', 'c'],
    ],
  ],
  ['deep checkboxes', '1. T\n   - [ ] a\n     - note\n       - [ ] b\n   - c', [['T', 'a', 'b', 'c']]],
  ['numbered checkboxes', '- [x] 1. A\n  - note\n- [ ] 2. B\n  - [ ]* 2.1 b', [['A'], ['B', '2.1 b (optional)']]],
  ['a task without steps', '1. A\n   - [ ] a\n2. B', [['A', 'a'], ['B']]],
  ['numbered prose beside a checklist', '# A\n- [ ] a\n# Notes\n1. one\n2. two', [['A', 'a']]],
  ['numbered prose before a checklist', '# A\n1. one\n2. two\n\n- [ ] a', [['A', 'a']]],
  ['a heading with a marker', '## [x] A\n## [1] B\n- [ ] b', [['A'], ['[1] B', 'b']]],
  ['boxes with no bullet', '[ ] a\n[x] b\n[1]: a reference', [['Checklist', 'a', 'b']]],
  ['a bullet with a command', '- a\n  run: true\n- prose', [['Checklist', 'a']]],
  ["a task's own command", '1. [ ] T\n   run: true', [['T', 'T']]],
  ["a task's own check", '1. T\n   check: true\n   - [ ] a', [['T', 'a', 'T']]],
  ['an item after a backslash', '- [ ] a\n  run: dir \\\n- [ ] b', [['Checklist', 'a', 'b']]],
  ['tags and links', '- [P] a\n- [x](b.md)\n- [c][ref]', []],
  ['a plan fence in a file', '```plan\n1. A\n```', []],
  ['a rule at the top', '---\n- [ ] a\n\n---\n', [['Checklist', 'a']]],
])('reads %s', (_name, markdown, expected) => {
  expect(outline(markdown)).toEqual(expected);
});

test('reads every marker', () => {
  const read = steps(
    `1. T\n${' *~xX✓!B-P'
      .split('')
      .map((marker) => `   - [${marker}] s\n`)
      .join('')}   - [ x] s\n   - [] s`,
  );
  expect(read.map(({ checkbox }) => checkbox)).toEqual([...' *~xX✓!B-'.split(''), null, 'x', ' ']);
  expect(read.map(({ status }) => status[0]).join('')).toBe('TIICCCFBTTCT');
  expect(read.some(({ verified }) => verified)).toBe(false);
});

test("a task's marker speaks for steps that have none, and [B] for all that are open", () => {
  const statuses = (marker) => steps(`1. [${marker}] T\n   - a\n   - [ ] b\n   - [x] c`).map(({ status }) => status);
  expect(statuses('x')).toEqual(['COMPLETED', 'TODO', 'COMPLETED']);
  expect(statuses('B')).toEqual(['BLOCKED', 'BLOCKED', 'COMPLETED']);
});

test.each([
  ['- [ ] a\n  check: one\n  check: two', null, 'one && two'],
  ['- [ ] a\n  check: one; two\n  check: three # why', null, '{ one; two\n} && { three # why\n}'],
  ['- [ ] a\n  run: make \\\n    -j 2 \\\n    - all\n  check: ok', 'make \\\n-j 2 \\\n- all', 'ok'],
  ['- [ ] a\n  run: echo `date` <!-- kept -->', 'echo `date` <!-- kept -->', null],
  ['- [ ] a\n  run:\n  check: ok', null, 'ok'],
  ['- [ ] a\n  - a note\n  check: ok', null, 'ok'],
  ['- [ ] a\n  - a note\n    - check: ok', null, 'ok'],
  ['- [ ] a\n  - a note\n  - [ ] b\n\n  check: ok', null, null],
  ['- [ ] a\n  check: `one` && `two` | `wc`', null, 'one && two | wc'],
  ['- [ ] a\n  check: `one`, `two` and then `three` pass', null, 'one && two && three'],
  ['- [ ] a\n  check: `one` prints `ok`', null, 'one'],
  ['- [ ] a\n  check: one &&\n    two |\n    wc', null, 'one &&\ntwo |\nwc'],
  ['- [ ] a\n  run: make \\\n  check: ok\n- [ ] b', 'make \\', 'ok'],
  ['- [ ] a\ncheck: ok\n---', null, 'ok'],
  ['- [ ] run: make', 'make', null],
  ['- [ ] Run: `make`', 'make', null],
  ['- [ ] Check: the links work', null, null],
  ['- [ ] a\n\nRun: `make`', null, null],
])('the commands of %j', (markdown, run, check) => {
  expect(steps(markdown)[0]).toMatchObject({ run, check });
});

test('no check is lost without a word', () => {
  const { warnings } = readDraft('- [?] a\n\ncheck: make\n');
  expect(warnings).toEqual([
    { line: 0, text: expect.stringContaining('[?] is no known marker') },
    { line: 2, text: expect.stringContaining('never runs') },
  ]);
});

test.each([
  ['- [ ] a\n  check:\n  - one\n  - two', 1, 'has no command'],
  ['- [ ] a\n  ```sh\nmake\n  ```\n- [ ] b\n', 3, 'never closed'],
  ['- [ ] a\n```\n- [ ] b', 1, 'never closed'],
  ['| Done | What |\n|---|---|\n| [ ] | a |', 2, 'is no step'],
  ['- **[ ] a**', 0, 'is no step'],
  ['## Set up [ ]', 0, 'is no step'],
])('what is left out of %j is named', (markdown, line, words) => {
  expect(readDraft(markdown).warnings).toEqual([{ line, text: expect.stringContaining(words) }]);
});

test('nothing is doubted in a file that is read as it was meant', () => {
  const fenced = '- [ ] a\n  check:\n\n  ```\n  ok\n  ```\n- [ ] b\n  check:\n    ok\n';
  expect(readDraft(`Write \`| [ ]\`.\n${fenced}\`\`\`\n- [ ] no\n\n\`\`\``).warnings).toEqual([]);
});

test('finds links to files, and no others', () => {
  const links =
    '[`a`](app/(auth)/a.ts#L7) [b](<my b.md>) [c](c%20d.ts:3) [web](https://x.test) [top](#top) `[no](n.ts)`';
  expect(steps(`- [ ] ${links}\n  - see [e](e.md#part)`)[0].codeFileLinks).toEqual([
    { displayText: 'a', filePath: 'app/(auth)/a.ts', line: 7 },
    { displayText: 'b', filePath: 'my b.md' },
    { displayText: 'c', filePath: 'c d.ts', line: 3 },
    { displayText: 'e', filePath: 'e.md' },
  ]);
});

test('counts every checkbox of a deep list, and refuses one past the limit', () => {
  const nested = (depth) => Array.from({ length: depth }, (_, level) => `${'  '.repeat(level)}- [ ] s\n`).join('');
  expect(steps(nested(400))).toHaveLength(399);
  expect(() => parsePlan(nested(402))).toThrow('Line 401 is nested over 400 deep');
});

test('a reply gives its last plan fence, but not one that is quoted in another', () => {
  expect(planFenceIn('```plan\n1. A\n```\nThen:\n~~~Plan\n1. B\n~~~\n````md\n```plan\n1. C\n```\n````')).toBe('1. B\n');
});

test.each([
  ['\t* [ ]* a [ ] b\r\n', '\t* [x]* a [ ] b\r\n'],
  ['\ufeff10) [P] a', '\ufeff10) [x] [P] a'],
  ['> - [] a', '> - [x] a'],
])('marking %j changes nothing else', (line, marked) => {
  expect(withMarker(line, 'x')).toBe(marked);
});

test.each([
  ['one task', (n) => `- [ ] Step ${n} of [a](a.ts)\n  check: true\n`],
  ['quotes between prose', (n) => `> - [ ] Step ${n}\nProse\n`],
  ['a task each', (n) => `${n}. Task\n   - [ ] Same\n`],
])('reads 5,000 steps in %s within a second of processor time', (_name, line) => {
  const markdown = Array.from({ length: 5000 }, (_, index) => line(index + 1)).join('');
  // Otherwise V8's compiler threads are counted too.
  steps(markdown);
  const before = process.cpuUsage();
  expect(steps(markdown)).toHaveLength(5000);
  expect(process.cpuUsage(before).user).toBeLessThan(1e6);
});

test.each([
  ['a checkbox', '## T\n- [ ] a\n  - note\n  run: make\n  check: true\n- [ ] b\n'],
  ['a plain step', '1. T\n   - a\n     - note\n     run: make\n     check: true\n   - b\n'],
])('commands after the bulleted notes of %s are its own', (_name, markdown) => {
  expect(outline(markdown)).toEqual([['T', 'a', 'b']]);
  expect(steps(markdown)[0]).toMatchObject({ notes: ['note'], run: 'make', check: 'true' });
});
