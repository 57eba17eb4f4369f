import { expect, test } from 'vitest';
import { tallyOf } from '../../src/proof/results/tally.ts';

test('tests that never ran without the work, since a package before theirs failed, have not turned', () => {
  const passing = (...names) => names.map((name) => ({ name, status: 'passed' }));
  const now = { verdict: 'passed', tests: passing('old', 'new', 'of a later package') };
  const then = {
    verdict: 'failed',
    tests: [...passing('old'), { name: 'new.test.js', status: 'failed', isFile: true }],
  };
  expect(tallyOf([now], [then], new Set(['new'])).turned).toEqual(['new']);
});
