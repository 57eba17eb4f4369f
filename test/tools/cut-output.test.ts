import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ErrorLines } from '../../src/workspace/output/error-lines.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { sh } from '../support/model.ts';

function errorsIn(text: string, chunkBytes = 65_536) {
  const [errors, bytes] = [new ErrorLines(), Buffer.from(text)];
  for (let at = 0; at < bytes.length; at += chunkBytes) errors.add(bytes.subarray(at, at + chunkBytes));
  return errors.found;
}

async function told(command: string) {
  const wilk = await conversation({ script: [sh(command)], settings: UNASKED });
  await wilk.ask('go');
  return wilk.model.results()[0];
}

test.each([
  ['main.c:7:1: \x1b[1;31merror:\x1b[0m no such thing', true],
  ['error[E0308]: mismatched types', true],
  ["src/a.ts(1,2): error TS2304: Cannot find name 'x'.", true],
  ['  3:1  error  Unexpected var  no-var', true],
  ['FAILED tests/test_a.py::test_b', true],
  ['--- FAIL: TestParse (0.00s)', true],
  ['TypeError: x is not a function', true],
  ['not ok 7 - parses', true],
  ['npm ERR! code 1', true],
  ["thread 'main' panicked at src/main.rs:2:5:", true],
  ['Compiling thiserror v1.0.0', false],
  ['src/error.c:3: warning: unused variable', false],
  ['ok 3 - reports an error', false],
  ['10 passed; 0 failed', false],
])('%j tells of an error: %s', (line, isError) => expect(errorsIn(`${line}\n`)).toHaveLength(Number(isError)));

test('lines have the same numbers however the output arrives', () => {
  const text = fc.string({ unit: fc.constantFrom('\n', '\r\n', '\r', 'é ', 'error: x ') }).map((it) => `${it}\n`);
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (output, size) => {
      const numbers = output.split(/\r\n?|\n/).flatMap((line, at) => (line.includes('error') ? [at + 1] : []));
      expect(new Set(errorsIn(output, size).map(({ number }) => number))).toEqual(new Set(numbers));
    }),
  );
});

test('cut output keeps one error among many of another kind, with its line in the log', async () => {
  const noise = 'seq -f "a.c:%g: error: unused" 3000';
  const result = await told(`printf '1\\r2\\n'; ${noise}; echo "ld: fatal: no main"; ${noise}; false`);
  expect(result).toContain('\n3003: ld: fatal: no main\n');
  expect(readFileSync(/it is in (.*)\]/.exec(result)![1], 'utf8').split('\n')[3002]).toBe('ld: fatal: no main');
  expect(result.length).toBeLessThan(20_000);
});

test('an error is kept even from the part of a flood that the log leaves out', async () => {
  expect(await told('seq 400000; echo "error: here"; seq 600000')).toContain('\n400001: error: here\n');
});
