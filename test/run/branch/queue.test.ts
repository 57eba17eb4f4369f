// Steps that finish together are proved at once, each on top of those ahead.
import { expect, test } from 'vitest';
import { gate } from '../../support/gate.ts';
import { until } from '../../support/until.ts';
import { plan } from '../session.ts';
import { branchSession, numbered, stepGiven, worker } from './session.ts';

const WAITS = 'until [ -f $HOME/go ]; do sleep 0.02; done';

/** Step 1.1's check is under way when 1.2 is claimed, and goes on only once 1.2 has got to `stage` behind it. */
async function behind({ first, second, work, stage = 'waiting', files = {} }) {
  const held = gate();
  const script = worker(work);
  const markdown = numbered({
    All: [
      ['First', 'after: none', `check once: ${WAITS}; ${first}`],
      ['Second', 'after: none', `check: ${second}`],
    ],
  });
  const session = await branchSession(markdown, {
    files,
    script: async (request) => {
      if (stepGiven(request) === '1.2') await held.wait();
      return script(request);
    },
  });
  const attempt = (id) => session.state.run.attempts[id] ?? {};
  const checksOfSecond = () => session.rows().filter(({ stepId, purpose }) => stepId === '1.2' && purpose === 'check');
  await session.begin({ jobs: 2 });
  await until(() => session.rows().some(({ stepId, purpose }) => stepId === '1.1' && purpose));
  held.open();
  await until(() => attempt('1.2').behind === '1.1' && attempt('1.2').stage === stage && checksOfSecond()[0]?.endTime);
  return {
    ...session,
    checksOfSecond,
    async release() {
      session.write('../go', '');
      await session.engine.idle();
    },
    heardBySecond: () => JSON.stringify(session.model.requests.filter((request) => stepGiven(request) === '1.2')),
  };
}

const giveUp = (stepId) => plan('update_task', { stepId, status: 'BLOCKED', reason: 'No.' });

test('a step waits, proved, for the one ahead, and lands with no second proof', async () => {
  const session = await behind({
    first: 'test -f a',
    second: 'test -f b',
    work: { 1.1: ['touch a'], 1.2: ['touch b'] },
  });
  expect(session.landed()).toEqual([]);
  await session.release();
  expect([session.landed(), session.filesOn(), session.checksOfSecond().length]).toEqual([
    ['1.1', '1.2'],
    ['a', 'b', 'plan.md'],
    1,
  ]);
});

test('a step that passed only thanks to one that did not land does not land either', async () => {
  const work = { 1.1: ['touch a', giveUp('1.1')], 1.2: ['touch b', giveUp('1.2')] };
  const session = await behind({ first: 'false', second: 'test -f a -a -f b', work });
  await session.release();
  expect([session.landed(), session.heardBySecond()]).toEqual([[], expect.stringContaining('is not done')]);
});

test('a step that failed only because of one that did not land is not blamed', async () => {
  const work = { 1.1: ['touch a', giveUp('1.1')], 1.2: ['touch b'] };
  const session = await behind({ first: 'false', second: 'test ! -f a -a -f b', work, stage: 'proving' });
  await session.release();
  expect([session.filesOn(), session.heardBySecond().includes('is not done')]).toEqual([['b', 'plan.md'], false]);
  expect(session.git('show', 'wilk/plan:plan.md')).toMatch(/\[ \] First[^]*\[x\] Second/);
});

test('a step that fails on top of one that lands goes back, with what that changed', async () => {
  const work = { 1.1: ['echo theirs > a'], 1.2: ['touch b', giveUp('1.2')] };
  const session = await behind({ first: 'test -f a', second: 'test ! -f a', work, stage: 'proving' });
  await session.release();
  expect([session.landed(), session.heardBySecond()]).toEqual([
    ['1.1'],
    expect.stringMatching(/landed meanwhile.*\+theirs/),
  ]);
});

test('a commit that the user adds meanwhile is under every proof', async () => {
  const work = { 1.1: ['touch a'], 1.2: ['touch b', giveUp('1.2')] };
  const session = await behind({ first: 'test -f a', second: 'test -f b -a ! -f mine', work });
  session.git('switch', '-q', '--detach');
  session.write('mine', '');
  session.git('add', 'mine');
  session.git('commit', '-qm', 'Mine');
  session.git('branch', '-f', 'wilk/plan');
  await session.release();
  expect(session.filesOn()).toEqual(['a', 'mine', 'plan.md']);
});
