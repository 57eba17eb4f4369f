// Whole proofs with a real runner: what they say of single tests, and how many runs that takes.
import { describe, expect, test } from 'vitest';
import { earlierOf } from '../../src/proof/history.ts';
import { prove } from '../../src/proof/prove.ts';
import { proofOf, versions } from './trees.ts';

const CHECK = 'node --test test/*.mjs';
const HEAD =
  "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport * as sums from '../sums.mjs';\n";
const testOf = (name, body) => `test('${name}', () => assert.equal(${body}));\n`;
const [ADDS, ZERO] = [testOf('adds', 'sums.add(2, 3), 5'), testOf('keeps zero', 'sums.add(7, 0), 7')];
const sums = (body) => ({ 'sums.mjs': `export const add = (a, b) => ${body};\n` });
const GREEN = { ...sums('a + b'), 'test/add.mjs': HEAD + ADDS, 'test/zero.mjs': HEAD + ZERO };
const RED = { ...GREEN, ...sums('a - b') };

describe('the cost', () => {
  test('of red to green is two runs, which name the tests that turned', async () => {
    expect(await proofOf(RED, sums('a + b'), CHECK)).toMatchObject({
      proof: 'turned',
      doubts: [],
      purposes: ['check', 'earlier_code'],
      tests: { passed: 2, failed: 0, skipped: 0, turned: ['adds'] },
    });
  });

  test('of still green is three', async () => {
    expect(await proofOf(GREEN, sums('b + a'), CHECK)).toMatchObject({
      proof: 'passed',
      purposes: ['check', 'earlier_code', 'spoilt_code'],
      tests: { passed: 2, turned: [] },
    });
  });

  test.each([
    ['added a test to a file', HEAD + ZERO + testOf('adds again', 'sums.add(1, 1), 2'), 2],
    ['changed a test', HEAD + ZERO.replaceAll('7', '8'), 3],
    ['added more than a test', `${HEAD}sums.setUp?.();\n${ZERO}`, 3],
  ])('after a step that %s', async (_name, text, runs) => {
    const { trees, treeOf, purposes } = versions();
    const first = await treeOf(RED);
    const base = await treeOf({ 'test/zero.mjs': text }, first);
    const held = [earlierOf(await trees.objects.diff(first, base))];
    const verdict = await prove(trees, { base, head: await treeOf(sums('a + b'), base), held }, [CHECK]);
    expect([verdict, purposes.length]).toMatchObject([{ proof: 'turned' }, runs]);
  });
});

test("a new test turns, though its file didn't load without the work", async () => {
  const work = {
    'twice.mjs': 'export const twice = (n) => n * 2;\n',
    'test/twice.mjs': `${HEAD}import { twice } from '../twice.mjs';\n${testOf('doubles', 'twice(4), 8')}`,
  };
  expect((await proofOf(GREEN, work, CHECK)).tests).toMatchObject({ passed: 3, turned: ['doubles'] });
});

describe('"tests changed"', () => {
  test('holds only the file that matters, and names its test', async () => {
    const work = { 'test/add.mjs': HEAD + ADDS.replace('5', '-1'), 'test/zero.mjs': HEAD + ZERO.replaceAll('7', '8') };
    expect((await proofOf(RED, work, CHECK)).changedTests).toMatchObject({
      paths: ['test/add.mjs'],
      failingTest: 'adds',
    });
  });

  test('holds each file that matters, with no runner to tell, and though the first hides the second', async () => {
    const files = { 'test/a.sh': 'true', 'test/b.sh': 'false', 'test/c.sh': 'true', 'test/d.sh': 'false' };
    const work = Object.fromEntries(Object.keys(files).map((path) => [path, 'exit 0']));
    const { changedTests } = await proofOf(files, work, 'for each in test/*; do sh $each || exit; done');
    expect(changedTests!.paths).toEqual(['test/b.sh', 'test/d.sh']);
  });
});

describe('no test passed', () => {
  test.each([
    [
      'all are skipped',
      HEAD + ADDS.replace('test(', 'test.skip('),
      ['no_tests: No test passed: `node --test test/*.mjs` has 1 skipped.'],
    ],
    ['the file is empty', HEAD, ['no_tests: No test passed: `node --test test/*.mjs` ran none.']],
    ['not where a plain script asserts', `${HEAD}assert.equal(sums.add(1, 1), 2);\n`, []],
  ])('%s', async (_name, text, doubts) => {
    expect((await proofOf({ 'test/add.mjs': text }, sums('a + b'), CHECK)).doubts).toEqual(doubts);
  });

  test("of the work's own, whose file only fails to load without it", async () => {
    const skipped = `${HEAD}import { neg } from '../neg.mjs';\ntest.skip('negates', () => assert.equal(neg(1), -1));\n`;
    const work = { 'neg.mjs': 'export const neg = (n) => n;\n', 'test/neg.mjs': skipped };
    const { doubts, tests } = await proofOf({ ...sums('a + b'), 'test/add.mjs': HEAD + ADDS }, work, CHECK);
    expect([doubts, tests.turned]).toEqual([
      [expect.stringMatching(/^no_tests: None of its new tests passed: "negates"/)],
      [],
    ]);
  });

  test('is no doubt of a check that must fail', async () => {
    expect((await proofOf(sums('a - b'), { 'test/add.mjs': HEAD + ADDS }, `! ${CHECK}`)).doubts).toEqual([]);
  });
});

test.each([
  ['moved out of reach', { 'test/zero.mjs': null, 'test/old/zero.mjs': HEAD + ZERO }],
  ['skipped under a condition', { 'test/zero.mjs': HEAD + ZERO.replace("',", "', { skip: 1 < 2 },") }],
])('the runner misses a test that is %s', async (_name, work) => {
  expect((await proofOf(RED, { ...sums('a + b'), ...work }, CHECK)).doubts).toEqual([
    'tests_gone: The test "keeps zero" no longer runs.',
  ]);
});

test('the runner misses no test that is renamed and moved', async () => {
  const work = {
    ...sums('a + b'),
    'test/zero.mjs': null,
    'test/nothing.mjs': HEAD + ZERO.replace('keeps zero', 'adds nothing'),
  };
  expect((await proofOf(RED, work, CHECK)).doubts).toEqual([]);
});

test('a library that the check sources is no test', async () => {
  const add = (sign) => ({ 'add.sh': `add() { echo $(($1 ${sign} $2)); }\n` });
  expect((await proofOf(add('-'), add('+'), '. ./add.sh && [ $(add 2 3) = 5 ]')).proof).toBe('turned');
});
