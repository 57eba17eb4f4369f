import { describe, expect, test } from 'vitest';
import { doubtsOf } from './trees.ts';

const LANGUAGES = [
  [
    'a.test.ts',
    (name, value) => `it('${name}', () => {\n  expect(f('${value}')).toBe(1);\n});\n`,
    (text) => text.replace('it(', 'it.skip('),
  ],
  [
    'test_a.py',
    (name, value) => `def ${name}():\n    assert f('${value}')\n`,
    (text) => `@pytest.mark.skip(reason='slow')\n${text}`,
  ],
  [
    'a_test.go',
    (name, value) => `func ${name}(t *testing.T) {\n\tsame(t, F("${value}"))\n}\n`,
    (text) => text.replace('{', '{\n\tt.Skip()'),
  ],
  [
    'src/a.rs',
    (name, value) => `#[test]\nfn ${name}() {\n    assert!(f("${value}"));\n}\n`,
    (text) => `#[ignore]\n${text}`,
  ],
  [
    'ATest.java',
    (name, value) => `@Test\nvoid ${name}() {\n  assertTrue(f("${value}"));\n}\n`,
    (text) => `@Disabled\n${text}`,
  ],
] as const;

describe.each(LANGUAGES)('in %s', (path, testOf, skipped) => {
  const [one, two, three] = ['One', 'Two', 'Three'].map((name) => `${path.endsWith('.go') ? 'Test' : 'test'}${name}`);
  const [kept, old] = [testOf(one, 'fox'), testOf(two, 'hen')];
  const after = (work, more?) =>
    doubtsOf({ [path]: kept + old }, typeof work === 'string' ? { [path]: work } : work, more);

  test('a deleted test is gone, even if another is added', async () => {
    expect(await after(kept + testOf(three, 'owl'))).toEqual([
      expect.stringMatching(`^tests_gone: The test "${two}" at ${path}:\\d was deleted.$`),
    ]);
  });

  test('a skipped test is gone', async () => {
    expect(await after(kept + skipped(old))).toEqual([expect.stringMatching(`"${two}" at ${path}:\\d is now skipped`)]);
  });

  test('a renamed or moved test is not', async () => {
    expect(await after(kept + testOf(three, 'hen'))).toEqual([]);
    expect(await after({ [path]: kept, [`more/${path}`]: testOf(three, 'hen') })).toEqual([]);
    expect(await after({ [path]: null, [`more/${path}`]: kept + old })).toEqual([]);
  });

  test('"changes:" allows it', async () => expect(await after(kept, { mayChange: [path] })).toEqual([]));
});

const SUITE =
  "describe('sums', () => {\n  it('adds', () => expect(f(2)).toBe(4));\n  it('carries', () => expect(f(9)).toBe(18));\n});\n";

test.each([
  [
    'a skipped suite',
    SUITE.replace('describe', 'describe.skip'),
    '2 tests at a.test.js:2 are now skipped: "adds", "carries".',
  ],
  ['a test in a comment', SUITE.replace("it('adds", "// it('adds"), 'The test "adds" at a.test.js:2 was deleted.'],
  ['a deleted file', null, '2 tests at a.test.js:2 were deleted: "adds", "carries".'],
])('%s is named', async (_name, text, said) => {
  expect(await doubtsOf({ 'a.test.js': SUITE }, { 'a.test.js': text })).toEqual([`tests_gone: ${said}`]);
});

test('tests that become rows of a table are not gone', async () => {
  const table = "it.each([[2, 4], [9, 18]])('doubles %d', (n, twice) => expect(f(n)).toBe(twice));\n";
  expect(await doubtsOf({ 'a.test.js': SUITE }, { 'a.test.js': table })).toEqual([]);
});

test('a script is one test', async () => {
  const files = { 'test/add_test.sh': '[ $(add 2 3) = 5 ]\n' };
  expect(await doubtsOf(files, { 'test/add_test.sh': null })).toEqual([
    'tests_gone: The test test/add_test.sh was deleted.',
  ]);
  expect(await doubtsOf(files, { 'test/add_test.sh': null, 'test/sum_test.sh': files['test/add_test.sh'] })).toEqual(
    [],
  );
});
