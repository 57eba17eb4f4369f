import { expect, test } from 'vitest';
import { PathIndex } from '../../src/agent/path-index.ts';

test('ranks by where the text is, in any letter case, with hidden files last', () => {
  const index = new PathIndex([
    '.ci/date',
    'dates/x.md',
    'lib/Date.ts',
    'lib/update.ts',
    'a/dated/y',
    'bad\ndate',
    'İ/z',
  ]);
  expect(index.find('date', 9)).toEqual([
    'dates/',
    'dates/x.md',
    'lib/Date.ts',
    'a/dated/',
    '.ci/date',
    'lib/update.ts',
    'a/dated/y',
  ]);
  expect([index.find('z', 9), index.find('', 2)]).toEqual([['İ/z'], ['dates/', 'lib/']]);
});

test('a deep name is found among thousands of paths that merely hold the text', () => {
  const index = new PathIndex([...Array.from({ length: 5000 }, (_, n) => `renumbered/${n}`), 'a/b/c/number.js']);
  expect(index.find('numb', 2)).toEqual(['a/b/c/number.js', 'renumbered/']);
});
