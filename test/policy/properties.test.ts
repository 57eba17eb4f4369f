import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { judged } from './judged.ts';

const allow = ['echo', 'cat', 'git log', 'true', 'find'];
const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Each puts a command, and perhaps an allowed one, into a larger command. */
const NESTINGS: ((inner: string, other: string, depth: number) => string)[] = [
  ...[';', '&&', '||', '|', '|&', '&', '\n'].flatMap((operator) => [
    (inner, other) => `${other} ${operator} { ${inner}\n}`,
    (inner, other) => `{ ${inner}\n} ${operator} ${other}`,
  ]),
  (inner) => `( ${inner}\n)`,
  (inner) => `! { ${inner}\n} 2>/dev/null`,
  (inner) => `echo "a $( ${inner}\n) b"`,
  (inner) => `echo \`${inner.replace(/[\\`$]/g, '\\$&')}\``,
  (inner) => `echo \${unset:-$( ${inner}\n)}`,
  (inner) => `cat <( ${inner}\n)`,
  (inner) => `echo > >( ${inner}\n)`,
  (inner) => `cat <<< "$( ${inner}\n)"`,
  (inner, _, depth) => `cat <<END${depth}\n$( ${inner}\n)\nEND${depth}`,
  (inner) => `name=$( ${inner}\n)`,
  (inner) => `list=(a "$( ${inner}\n)")`,
  (inner, other) => `if ${other}; then ${inner}\nfi`,
  (inner, other) => `if true; then true; elif ${inner}\nthen ${other}; fi`,
  (inner, other) => `while ${inner}\ndo ${other}; done`,
  (inner) => `for item in a $( ${inner}\n); do true; done`,
  (inner) => `case a in b) true;; *) ${inner}\n;; esac`,
  (inner) => `[[ -n $( ${inner}\n) ]]`,
  ...['', 'env CI=1', 'timeout 5', 'nice -n 1', 'command', 'xargs -n 1', 'exec'].map(
    (wrapper) => (inner: string) => `${wrapper} bash -c ${quote(inner)}`,
  ),
  (inner) => `find . -exec bash -c ${quote(inner)} \\;`,
];

const allowed = fc.constantFrom('echo hi', 'git log -1', 'cat a b', 'true', 'echo "touch x"');
const layers = fc.array(fc.tuple(fc.constantFrom(...NESTINGS), allowed), { maxLength: 5 });
const paths = (core: fc.Arbitrary<string>) =>
  fc
    .tuple(core, layers)
    .map(([text, chosen]) => chosen.reduce((inner, [nest, other], depth) => nest(inner, other, depth), text));
const touching = fc.constantFrom('touch x', '\\touch x', 't"ou"ch x', '/usr/bin/touch x', 'env touch x', 'xargs touch');

test('no compound command with an unallowed part runs unasked', () => {
  const unallowed = fc.oneof(
    touching,
    fc.constantFrom('git push', 'echo hi > x', 'PATH=. cat', '$program', 'sudo true'),
  );
  const asks = (command: string) => judged(command, { allow }).ruling === 'ask';
  fc.assert(fc.property(paths(unallowed), asks), { numRuns: 1500 });
});

test('the same shapes run unasked when every part is allowed', () => {
  const runs = (command: string) => judged(command, { allow }).ruling === 'allow';
  fc.assert(fc.property(paths(allowed), runs), { numRuns: 1000 });
});

test('a denied part is found at any depth', () => {
  const isDenied = (command: string) => judged(command, { deny: ['touch'], confirms: false }).ruling === 'deny';
  fc.assert(fc.property(paths(touching), isDenied), { numRuns: 1000 });
});

test('of random shell text, what the policy lets through does only what is allowed in bash itself', () => {
  const pieces = [
    ...' \n\t;|&(){}\'"`\\#$<>!=*'.split(''),
    ' mark ',
    ' mark ',
    ';mark;',
    '$(mark)',
    '`mark`',
    'echo ',
    '$(',
    '${x:-',
    "$'",
    '<<E\n',
    '\nE\n',
    '\\\n',
  ];
  const soup = fc
    .array(fc.constantFrom(...pieces), { minLength: 2, maxLength: 9 })
    .map((chosen) => `echo ${chosen.join('')}`);
  const passed = fc
    .sample(soup, 3000)
    .filter((text) => /mark|>/.test(text) && judged(text, { allow: ['echo'] }).ruling === 'allow');
  expect(passed.length).toBeGreaterThan(100);

  // With no PATH and an empty folder, all that a text can do here is to call `mark` or make a file.
  const cwd = scratchFolder();
  const script = `mark() { echo "$text" >&3; }; while IFS= read -rd '' text; do (eval -- "$text"; wait) </dev/null; done`;
  const { output } = spawnSync(findProgram('bash')!, ['-c', script], {
    cwd,
    env: { PATH: cwd },
    input: `${passed.join('\0')}\0`,
    stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
  });
  expect([String(output[3]), readdirSync(cwd)]).toEqual(['', []]);
});
