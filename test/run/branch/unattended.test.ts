import { describe, expect, test, vi } from 'vitest';
import { refuse, say, sh, use } from '../../support/model.ts';
import { plan } from '../session.ts';
import { branchSession, make, numbered, stepGiven, touch, worker } from './session.ts';

const firstRequestsOf = (wilk, id) =>
  wilk.model.requests.filter(
    (request) => stepGiven(request) === id && !request.messages.some(({ role }) => role === 'assistant'),
  );

test('a step gets three tries, a fresh start with what was learnt, and three more; then only its task waits', async () => {
  const script = worker({ 1.1: ['touch attempt'], 2.1: ['touch c'] });
  const wilk = await branchSession(numbered({ Hard: [make('a'), make('b')], Easy: [make('c')] }), { script });
  expect([(await wilk.night()).status, wilk.landed(), wilk.report().needsYou]).toEqual(['failed', ['2.1'], ['1.1']]);
  expect(wilk.reported('1.1')).toMatchObject({ status: 'FAILED', tries: 6, keptAt: 'wilk/plan-1.1' });
  expect(wilk.reported('1.2')).toMatchObject({ status: 'BLOCKED', reason: 'waits for 1.1' });
  expect(wilk.filesOn('wilk/plan-1.1')).toContain('attempt');
  expect(JSON.stringify(firstRequestsOf(wilk, '1.1')[1])).toMatch(/An earlier attempt failed.*test -f a/);
  expect(JSON.stringify(firstRequestsOf(wilk, '2.1'))).toMatch(/1\.1 Make a: did not land/);
});

test("each task starts afresh, with the plan's prose and the notes of the steps before, in a second launch too", async () => {
  const markdown = `Keep to ES5.\n\n${numbered({ One: [make('a'), make('b')], Two: [make('c')] })}`;
  const wilk = await branchSession(markdown, {
    script: worker({ 1.1: ['touch a'], 1.2: ['touch b'], 2.1: ['touch c'] }),
  });
  await wilk.night({ only: ['1'] });
  expect([firstRequestsOf(wilk, '1.2'), wilk.model.requests.length]).toEqual([[], 4]);
  await wilk.night();
  const fresh = JSON.stringify(firstRequestsOf(wilk, '2.1'));
  expect([fresh, fresh.includes('Do step 1.1')]).toEqual([
    expect.stringMatching(/Keep to ES5.*Note of 1\.1\. \(a\).*Note of 1\.2/),
    false,
  ]);
});

describe('never waits:', () => {
  const ONE_AND_NEXT = (step: string[]) => numbered({ One: [step], Two: [touch('next')] });

  test.each([
    [
      'in the call',
      plan('update_task', { stepId: '1.1', status: 'BLOCKED', reason: 'No key to sign with.' }),
      'No key to sign with.',
    ],
    ['in its reply', plan('update_task', { stepId: '1.1', status: 'BLOCKED' }), 'That is why.'],
  ])('a model that gives up has its reason kept, from %s', async (_name, reply, reason) => {
    const wilk = await branchSession(ONE_AND_NEXT(make('a')), { script: worker({ 1.1: [reply] }) });
    expect([(await wilk.night()).status, wilk.landed()]).toEqual(['stopped', ['2.1']]);
    expect(wilk.reported('1.1')).toMatchObject({ status: 'BLOCKED', reason });
  });

  test('a step with no check that is not claimed gets one reminder', async () => {
    const wilk = await branchSession(ONE_AND_NEXT(['Think']), { script: () => say('Hmm.') });
    await wilk.night();
    expect([wilk.model.requests.length, wilk.reported('1.1').status, wilk.landed()]).toEqual([2, 'BLOCKED', ['2.1']]);
  });

  test('a question is declined, and the model is told that nobody is there', async () => {
    const wilk = await branchSession(ONE_AND_NEXT(make('a')), {
      script: worker({ 1.1: [use('file_read', { path: '/etc/hostname' }), 'touch a'] }),
    });
    await wilk.night();
    expect([wilk.model.results()[0], wilk.events.filter(({ type }) => type === 'question')]).toEqual([
      expect.stringContaining('Nobody was there'),
      [],
    ]);
  });

  test.each([
    ['repeats itself', sh('true'), 'FAILED'],
    ['is refused by its server', refuse(400, { error: { message: 'Bad request' } }), 'TODO'],
  ])('a model that %s costs only its step', async (_name, reply, status) => {
    const wilk = await branchSession(ONE_AND_NEXT(make('a')), { script: () => reply });
    await wilk.night();
    expect([wilk.reported('1.1').status, wilk.report().needsYou, wilk.landed()]).toEqual([status, ['1.1'], ['2.1']]);
  });

  test('a check that hangs is ended', async () => {
    const wilk = await branchSession(ONE_AND_NEXT(['Hang', 'run: true', 'check: sleep 60']), {
      settings: { 'commands.timeout_s': 0.5 },
    });
    await wilk.night();
    expect(wilk.reported('1.1')).toMatchObject({ status: 'FAILED', reason: expect.stringContaining('Timed out') });
  });
});

test("a failed step's reason has the first error in its output", async () => {
  const failing = "printf 'ok 1\\nnot ok 2 adds up\\nnot ok 3\\n'; false";
  const steps = { A: [['Check', 'run: true', `check: ${failing}`]], B: [['Run', `run: ${failing}`]] };
  const wilk = await branchSession(numbered(steps));
  await wilk.night();
  for (const id of ['1.1', '2.1']) expect(wilk.reported(id).reason).toContain('not ok 2 adds up · exit 1');
});

test('three tasks in a row that land nothing stop the run', async () => {
  const bad = [['Fail', 'run: false']];
  const wilk = await branchSession(numbered({ A: bad, B: [touch('b')], C: bad, D: bad, E: bad, F: [touch('f')] }));
  expect([(await wilk.night()).reason, wilk.landed()]).toEqual([expect.stringContaining('3 tasks in a row'), ['2.1']]);
});

test('a cap stops the run, and keeps the work under way', async () => {
  const settings = { price: { input: 0, output: 50_000 } };
  const wilk = await branchSession(numbered({ One: [make('a')], Two: [touch('b')] }), {
    script: worker({ 1.1: ['touch a'] }),
    settings,
  });
  await wilk.send({ type: 'configure', invocation: { ...wilk.engine.invocation, maxCost: 0.5 } });
  expect(await wilk.night()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('--max-cost') });
  expect([wilk.landed(), wilk.reported('1.1').cost, wilk.filesOn(wilk.reported('1.1').keptAt)]).toEqual([
    [],
    1,
    ['a', 'plan.md'],
  ]);
});

describe('a standing check that a step breaks', () => {
  test("goes to that step's model", async () => {
    const wilk = await branchSession(numbered({ One: [make('a')], Two: [make('b')] }), {
      script: worker({ 1.1: ['touch a'], 2.1: ['mv a b', 'touch a'] }),
    });
    expect([(await wilk.night()).status, wilk.filesOn()]).toEqual(['completed', ['a', 'b', 'plan.md']]);
    expect(wilk.model.heard()).toMatch(/breaks an earlier step[^]*test -f a/);
  });

  /** Makes one round of standing checks seem to take an hour, so that the next are left out until the last. */
  function withSlowRound(wilk) {
    const now = performance.now.bind(performance);
    let late = 0;
    const spy = vi.spyOn(performance, 'now').mockImplementation(() => now() + late);
    wilk.engine.onEvent(({ name }) => {
      if (name === 'Standing checks') late = 3_600_000;
    });
    return () => spy.mockRestore();
  }

  test('is traced by bisecting if it is found late, and that step is reverted', async () => {
    const markdown = numbered({
      One: [make('a')],
      Two: [touch('b'), touch('c')],
      Three: [['Break', 'run: rm a; touch broke']],
      Four: [touch('d'), touch('e')],
    });
    const wilk = await branchSession(markdown, { script: worker({ 1.1: ['touch a'] }) });
    const { status } = await wilk.night().finally(withSlowRound(wilk));
    expect([status, wilk.filesOn(), wilk.report().needsYou]).toEqual([
      'failed',
      ['a', 'b', 'c', 'd', 'e', 'plan.md'],
      ['3.1'],
    ]);
    expect(wilk.git('log', '-1', '--format=%s', 'wilk/plan')).toBe('Revert "Break"');
    expect(wilk.reported('3.1')).toMatchObject({
      status: 'FAILED',
      commit: null,
      reason: expect.stringContaining('1.1'),
    });
    expect([wilk.filesOn(wilk.reported('3.1').keptAt), wilk.reported('1.1').proof]).toEqual([
      expect.arrayContaining(['broke']),
      'turned',
    ]);
    expect(wilk.git('show', 'wilk/plan:plan.md')).toMatch(/\[ \] Break/);
  });

  test('is only reported in a run that somebody attends', async () => {
    const wilk = await branchSession(numbered({ One: [make('a'), make('b')] }), {
      script: worker({ 1.1: ['touch a'], 1.2: ['mv a b'] }),
    });
    expect([(await wilk.night({ unattended: false, jobs: 1 })).status, wilk.landed()]).toEqual([
      'stopped',
      ['1.1', '1.2'],
    ]);
    expect(wilk.reported('1.1')).toMatchObject({ proof: 'broken', brokenBy: '1.2' });
  });
});
