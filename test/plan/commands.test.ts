import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readDraft } from '../../src/plan/markdown/read.ts';

const read = (written: string, key = 'check') => {
  const { tasks, warnings } = readDraft(`- [ ] a\n  ${key}: ${written.replaceAll('\n', '\n  ')}\n- [ ] b\n`);
  expect(tasks[0].steps.map(({ text }) => text)).toEqual(['a', 'b']);
  return { ...tasks[0].steps[0], warnings };
};
const passes = (command: string) => spawnSync('bash', ['-c', command]).status === 0;

// In each, X is the part that used to be lost. With `true` there it must pass, and with `false` it must not.
test.each([
  'true\n  && X',
  'true\n&& X',
  'true\n\n  && X',
  'false\n  || X',
  'echo\n  | X',
  'true # first\n  && X',
  'true\n  - && X',
  '`true`\n  && `X`',
  '`true`\n  `&& X`',
  '`true` &&\n  `X`',
  '`true` and\n  `X`',
  '`true`,\n  `X`',
  '`true`\n  and `X`',
  '`true` && X',
  '`env\n  X`',
  'env \\\n\n  X',
  'env\n  --ignore-environment /bin/X',
  'sh -c "true\n  X"',
  "sh -c 'true\n  X'",
  'if true\n  then X\n  fi',
  'for a in 1; do\n  X\ndone',
  '(true\n  X)',
  'sh <<END\n  X\n  END',
  '\n  X\n  true',
  '\n  true\n  X',
  '\n  # why\n  X',
  '$ X',
  '\n```\n$ X\nsome output\n$ true\n```',
  '\n```console\n$ env \\\n> X\n```',
  '\n```\ntrue # first\n  && X\n```',
  '\n```\nset -e\nX\ntrue\n```\ncheck: true',
  'exit 0\ncheck: X',
])('the check %j runs whole', (written) => {
  const [good, bad] = ['true', 'false'].map((part) => read(written.replace('X', part)));
  expect([good.warnings, bad.warnings]).toEqual([[], []]);
  expect([passes(good.check), passes(bad.check)]).toEqual([true, false]);
  expect(read(written.replace('X', 'true').replace('check:', 'run:'), 'run').run).toBe(good.check);
});

test.each([
  ['# TODO: write one', 1, 'only a comment'],
  ['`# later`', 1, 'only a comment'],
  ['\n```sh\n# one\n\n  # two\n```', 1, 'only a comment'],
  ['\n```sh\n```', 1, 'has no command'],
  ['echo "open', 1, 'unterminated double quote'],
  ['true &&', 1, "can't read"],
  ['true \\', 1, 'stops in the middle'],
  ['cat <<END', 1, 'stops in the middle'],
  ['false &', 1, 'nothing waits'],
  ['test a\n  = b', 2, 'may be a note'],
  ['echo "a\ncheck: echo b"', 1, 'unterminated double quote'],
])('the check %j is named, and proves nothing', (written, line, words) => {
  const { check, warnings } = read(written);
  expect(warnings[0]).toEqual({ line, text: expect.stringContaining(words) });
  expect(check !== null && passes(check)).toBe(false);
});

test('a run: that is only a comment does not stand for the work', () => {
  expect(read('# TODO', 'run')).toMatchObject({ run: null, warnings: [{ line: 1 }] });
});

test.each([
  'make\n  This builds it.',
  'make\nthen look',
  'make\n| a | b |',
  'make\n- --force is no use',
  '`make`\n  all',
])('what follows the command in %j is no part of it', (written) =>
  expect(read(written)).toMatchObject({ check: 'make', warnings: [] }),
);

test('a quoted script keeps its own indentation', () => {
  expect(read('python -c "\n  if a:\n      b()\n  "').check).toBe('python -c "\nif a:\n    b()\n"');
});
