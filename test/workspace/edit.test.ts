import { applyPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diffOf } from '../../src/workspace/diff.ts';
import { replaceText } from '../../src/workspace/edit.ts';

const text = (units: string[], minLength = 0) => fc.string({ unit: fc.constantFrom(...units), minLength });

describe('an edit', () => {
  test.each([
    ['a\r\nb\nc\r\nd\n', 'b\nc', 'x\ny\nz', 'a\r\nx\ny\nz\r\nd\n'],
    ['a\r\nb\r\n', '\nb', '', 'a\r\n'],
    ['a\nb\n', 'a\r\nb', 'c\r\nd', 'c\nd\n'],
    ['\ufeffa', 'a', '$& $1', '\ufeff$& $1'],
  ])('of %j changes only its match', (old, find, put, expected) => {
    expect(replaceText('f', old, { find, put })).toBe(expected);
  });

  test.each([
    ['aaa', 'aa', /occurs 2 times/],
    ['x\n\tif (a)\n\t\tb; c', '  if (a)\n    b;', /Line 2 has it with other white space: "\\tif \(a\)\\n\\t\\tb;"$/],
    ['KEY = hush', 'KEY=', /white space: "KEY ="$/],
    ['x\na\nb\nc\nd\n', 'a\nb\nC\nd', /begins at line 2, but differs from the file at line 4/],
    ['a\n\nb', '\nc', /copy the text exactly/],
    ['one', '1\tone', /line numbers/],
  ])('of %j names the trouble with %j', (old, find, message) => {
    expect(() => replaceText('f', old, { find, put: '' })).toThrow(message);
  });

  test('gives the same text whatever the line endings', () => {
    const units = ['a', 'b', '\n', '$&', '😀'];
    const crlf = (plain: string) => plain.replaceAll('\n', '\r\n');
    fc.assert(
      fc.property(text(units), text(units, 1), text(units), (around, find, put) => {
        const old = `${around}${find}\n${around}`;
        const expected = old.split(find).join(put);
        expect(replaceText('f', old, { find, put, everywhere: true })).toBe(expected);
        expect(replaceText('f', crlf(old), { find, put, everywhere: true })).toBe(crlf(expected));
      }),
    );
  });
});

describe('a diff', () => {
  const patched = (before: string, after: string) =>
    applyPatch(before, ['--- a', '+++ b', ...diffOf(before, after).lines, ''].join('\n'));

  test('turns the one text into the other', () => {
    const lines = text(['a', '+', '-', '\n']);
    fc.assert(fc.property(lines, lines, (before, after) => patched(before, after) === after));
  });

  test('of a large rewrite is one hunk that still applies', () => {
    const [before, after] = ['a', 'b'].map((word) => `top\n${`${word}\n`.repeat(2000)}end`);
    expect(diffOf(before, after)).toMatchObject({ added: 2000, removed: 2000 });
    expect([patched(before, after), patched('', after), patched(before, '')]).toEqual([after, after, '']);
  });
});
