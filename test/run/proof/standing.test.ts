import { describe, expect, test } from 'vitest';
import { isAffordable } from '../../../src/run/gates/standing.ts';
import { say, sh } from '../../support/model.ts';
import { plan } from '../session.ts';
import { CHECK, FIX, TEST, claim, markdownOf, prepared, ran, sums } from './sums.ts';

const make = (name: string, work = `touch ${name}`) => [[`Make ${name}`, `check: test -f ${name}`], work];
/** Its runs are counted outside the project, so that they change no file of it. */
const COUNTED = 'check: printf . >> ../runs';

describe('standing checks', () => {
  test('name the step that broke one, and leave the mark', async () => {
    const session = await ran([make('a'), make('b'), make('c', 'mv a c')]);
    expect(session.steps()[0]).toMatchObject({
      status: 'COMPLETED',
      proof: 'broken',
      brokenBy: '1.3',
    });
    expect(session.notices).toContain('Step 1.1 is broken by step 1.3: test -f a fails now.');
    expect([session.read().match(/\[x\]/g).length, (await session.ended()).status]).toEqual([3, 'stopped']);
  });

  test('name a step that failed, too', async () => {
    const session = await ran([make('a'), make('b', 'rm a')]);
    expect(session.steps()).toMatchObject([{ proof: 'broken', brokenBy: '1.2' }, { status: 'FAILED' }]);
  });

  test('give a step that is fixed again the proof that it had', async () => {
    const session = await ran([[make('a')[0], 'true', 'touch a'], make('b', 'mv a b'), make('c', 'touch a c')]);
    expect(session.proofs()).toEqual(['turned', 'turned', 'turned']);
    expect(session.steps()[0].brokenBy).toBeUndefined();
    expect(session.notices).toContain('The check of step 1.1 passes again.');
  });

  test('use the tests as they stood', async () => {
    const session = await ran([
      [['Make add add', CHECK], FIX],
      [['Tidy'], `sed -i 's/+/*/' add.sh; echo true > ${TEST}`],
    ]);
    expect(session.steps()[0]).toMatchObject({ proof: 'broken', brokenBy: '1.2' });
  });

  test('see an ignored file that they name', async () => {
    const scenes = [
      [['Set it', 'check: grep -q 1 .env'], 'echo 1 > .env'],
      [['Tidy'], 'echo 2 > .env'],
    ];
    expect((await ran(scenes, { files: { '.gitignore': '.env' } })).proofs()).toEqual(['broken', null]);
  });

  // Each step's own check runs twice: with its work, and without.
  test.each([
    ['equal commands run once a round', [[['B', COUNTED], 'touch b'], make('c')], 5],
    ['nothing is rerun if no file changed', [[['Look'], 'true']], 2],
  ])('%s', async (_name, later, runs) => {
    expect((await ran([[['A', COUNTED], 'touch a'], ...later])).read('../runs')).toHaveLength(runs);
  });

  test.each([
    ['`check once:`', [['Make a', 'check once: test -f a'], 'touch a']],
    ["a `run:` step's check", [['Make a', 'run: touch a', 'check: test -f a']]],
  ])('leave out %s', async (_name, first) => {
    expect((await ran([first, make('b', 'mv a b')])).states()).toEqual(['verified', 'verified']);
  });

  test('hold `! X` only where no later check is X', async () => {
    const absent = [['No a', 'check: ! test -f a'], 'touch notes'];
    expect((await ran([absent, make('a')])).proofs()).toEqual(['passed', 'turned']);
    expect((await ran([absent, make('b', 'touch a b')])).proofs()).toEqual(['broken', 'turned']);
  });

  test('wait while a test is red on purpose', async () => {
    const session = await ran([
      [['Make add add', CHECK], FIX],
      [['Test twice', 'check: ! sh run.sh'], `echo '[ $(twice 2) = 4 ]' >> ${TEST}`],
      [['Think'], 'touch notes'],
      [['Add twice', CHECK], "echo 'twice() { add $1 $1; }' >> add.sh"],
    ]);
    expect(session.proofs()).toEqual(['turned', 'turned', null, 'turned']);
    expect(session.notices.join()).not.toContain('broken');
  });

  test("run at the end of a later turn, in the model's own plan", async () => {
    const create = plan('create', { markdown: markdownOf(make('a')[0]) });
    const session = await sums({ script: [create, sh('touch a'), claim('1.1'), say('Done.'), sh('rm a')] });
    await session.ask('Make a');
    expect(session.proofs()).toEqual(['turned']);
    await session.ask('Tidy');
    expect(session.steps()).toMatchObject([{ proof: 'broken' }]);
    expect(session.steps()[0].brokenBy).toBeUndefined();
  });

  test('are spaced to add ten seconds and then a quarter', () => {
    let [work, spent, rounds] = [0, 0, 0];
    for (let step = 1; step <= 1000; step++) {
      work += 1000;
      if (!isAffordable(step * 50, spent, work + spent)) continue;
      spent += step * 50;
      rounds += 1;
    }
    expect(spent).toBeLessThanOrEqual(10_000 + work / 4);
    expect([spent > work / 5, rounds > 25]).toEqual([true, true]);
  });
});

test('a failed check offers the honest way out, and the reason is kept', async () => {
  const blocked = plan('update_task', { stepId: '1.1', status: 'BLOCKED', reason: 'The test is wrong' });
  const session = await ran([[['Make add add', CHECK], 'true', blocked]]);
  expect(session.model.heard()).toMatch(/Don't weaken tests or fake results.*BLOCKED with a reason is a good answer/);
  expect(session.steps()).toMatchObject([{ status: 'BLOCKED', reason: 'The test is wrong' }]);
});

test.each([
  ['changes:', '$a\\     changes: test/**'],
  ['check once', 's/check: test -f b/check once: test -f b/'],
])('`%s` that is added to the file in a run asks', async (word, edit) => {
  const session = await prepared([make('a', `touch a; sed -i '${edit}' plan.md`), make('b')]);
  await session.run();
  expect((await session.answer('no')).subject).toContain(word);
  await session.ended();
  expect([session.steps()[1].changes ?? [], session.steps()[1].isCheckOnce ?? false]).toEqual([[], false]);
});

test('undo reopens the steps whose work it takes back, and redo brings their proofs back', async () => {
  const session = await ran([make('a'), [make('b')[0], 'true', 'touch b']]);
  const ticked = session.read();
  await session.send({ type: 'undo', toStep: '1.2', apply: true });
  expect([session.proofs(), session.has('b'), session.read().match(/\[.\]/g)]).toEqual([
    ['turned', null],
    false,
    ['[x]', '[ ]'],
  ]);
  await session.send({ type: 'redo', apply: true });
  expect([session.proofs(), session.has('b'), session.read()]).toEqual([['turned', 'turned'], true, ticked]);
});
