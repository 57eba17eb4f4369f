import { expect, test } from 'vitest';
import { gate } from '../../support/gate.ts';
import { until } from '../../support/until.ts';
import { branchSession, make, numbered, stepGiven, touch, worker } from './session.ts';

const FREE = 'after: none';
const ATTENDED = { unattended: false, keepGoing: true };

/** No step gets a reply before `count` of them have asked. */
function together(count: number, script) {
  const [asking, all] = [new Set(), gate()];
  return async (request) => {
    if (asking.add(stepGiven(request)).size >= count) all.open();
    await all.wait();
    return script(request);
  };
}

test('the longest chain starts first, and a worktree is set up once for each job', async () => {
  const markdown = numbered({
    Short: [touch('a', FREE), touch('b', FREE)],
    Long: [touch('c', FREE), touch('d'), touch('e')],
  });
  const wilk = await branchSession(markdown, { settings: { 'worktree.setup': 'echo $WILK_SLOT >> $HOME/set-up' } });
  expect((await wilk.night({ ...ATTENDED, jobs: 2 })).status).toBe('completed');
  const assigned = wilk.events.filter(({ move }) => move === 'ASSIGN').map(({ step }) => step.id);
  expect([new Set(assigned.slice(0, 2)), wilk.read('../set-up').split('\n').sort()]).toEqual([
    new Set(['1.1', '2.1']),
    // The third is the clean checkout.
    ['', '1', '2', '3'],
  ]);
});

test('a plan with no independent steps says so', async () => {
  const wilk = await branchSession(numbered({ One: [touch('a'), touch('b')] }));
  await wilk.night({ ...ATTENDED, jobs: 4 });
  expect(wilk.notices.join()).toContain('No steps are independent');
});

test('a command whose work conflicts is run again on the new base, however often', async () => {
  const steps = [1, 2, 3, 4, 5].map((n) => [`[P] Add ${n}`, `run: echo ${n} >> list`, `check: grep -qx ${n} list`]);
  const wilk = await branchSession(numbered({ List: steps }), { files: { list: '0\n' } });
  expect((await wilk.night({ ...ATTENDED, jobs: 5 })).status).toBe('completed');
  expect(wilk.git('show', 'wilk/plan:list').split('\n').sort()).toEqual(['0', '1', '2', '3', '4', '5']);
  expect(wilk.git('show', 'wilk/plan:plan.md').match(/\[x\]/g)).toHaveLength(5);
});

test("a conflict goes back to its model with the other step's diff, and markers never land", async () => {
  const add = (word) => [`echo ${word} >> list`, 'true', "sed -i '/^[<=>]/d' list"];
  const markdown = numbered({
    List: ['left', 'right'].map((word) => [`[P] Add ${word}`, `check: grep -qx ${word} list`]),
  });
  const wilk = await branchSession(markdown, {
    files: { list: 'first\n' },
    script: together(2, worker({ 1.1: add('left'), 1.2: add('right') })),
  });
  await wilk.night({ ...ATTENDED, jobs: 2 });
  expect(wilk.git('show', 'wilk/plan:list').split('\n').sort()).toEqual(['first', 'left', 'right']);
  expect(wilk.model.heard()).toMatch(/conflict markers in list[^]*^\+(?:left|right)$[^]*conflict markers in list/m);
});

test('work that passes alone and fails on the result is kept off the branch', async () => {
  const markdown = numbered({
    Rivals: [['[P] Make a', 'check: test -f a && ! test -f b'], make('b').with(0, '[P] Make b')],
  });
  const wilk = await branchSession(markdown, { script: together(2, worker({ 1.1: ['touch a'], 1.2: ['touch b'] })) });
  expect([(await wilk.night({ ...ATTENDED, jobs: 2 })).status, wilk.landed().length, wilk.filesOn().length]).toEqual([
    'failed',
    1,
    2,
  ]);
});

test('one step can be interrupted alone, and its work is kept', async () => {
  const markdown = numbered({
    Both: [
      ['[P] Slow', 'run: touch begun $HOME/begun; sleep 60'],
      ['[P] Waits', 'run: until [ -f $HOME/go ]; do sleep 0.05; done'],
    ],
  });
  const wilk = await branchSession(markdown);
  await wilk.begin({ ...ATTENDED, jobs: 2 });
  await until(() => wilk.has('../begun'));
  await wilk.send({ type: 'interrupt', step: '1.1' });
  wilk.write('../go', '');
  await wilk.engine.idle();
  expect([wilk.state.turn.status, wilk.landed(), wilk.filesOn(wilk.reported('1.1').keptAt)]).toEqual([
    'stopped',
    ['1.2'],
    ['begun', 'plan.md'],
  ]);
});

test('without --keep-going, a failure starts nothing more, and what is at work still lands', async () => {
  const waits = [
    '[P] Waits',
    'run: until git -C $HOME/project rev-parse -q --verify wilk/plan-1.1; do sleep 0.05; done',
  ];
  const wilk = await branchSession(
    numbered({ All: [['[P] Fails', 'run: touch x; false'], waits, touch('c').with(0, '[P] Late')] }),
  );
  expect([(await wilk.night({ unattended: false, jobs: 2 })).status, wilk.landed()]).toEqual(['failed', ['1.2']]);
});

test('a message for one step reaches its model, and no other', async () => {
  const heard = new Set<string>();
  const held = gate();
  const work = worker({ 1.1: ['touch a'], 1.2: ['touch b'] });
  const script = async (request) => {
    if (JSON.stringify(request.messages).includes('use tabs')) heard.add(stepGiven(request));
    await held.wait();
    return work({ messages: request.messages.filter(({ content }) => !content?.includes('use tabs')) });
  };
  const session = await branchSession(numbered({ Work: [make('a'), make('b', 'after: none'), make('c')] }), { script });
  await session.begin({ jobs: 2, skip: ['1.3'] });
  await until(() => session.state.live.replies.size === 2);
  const steer = (step: string) => session.send({ type: 'prompt', text: 'use tabs', step });
  expect(await steer('1.3')).toMatchObject({ ok: false, text: expect.stringContaining('not at work') });
  await steer('1.2');
  held.open();
  await session.engine.idle();
  expect([[...heard], session.state.queue, session.landed().sort()]).toEqual([['1.2'], [], ['1.1', '1.2']]);
});

test('a message for a step that is stopped goes to no other worker', async () => {
  const wait = ['Wait', 'after: none', 'check: touch $HOME/began; sleep 60'];
  const session = await branchSession(numbered({ Work: [wait, touch('b', 'after: none')] }), {
    script: worker({ 1.1: ['touch a'] }),
  });
  await session.begin({ jobs: 2 });
  await until(() => session.has('../began'));
  await session.send({ type: 'prompt', text: 'use tabs', step: '1.1' });
  await session.send({ type: 'interrupt', step: '1.1' });
  await session.engine.idle();
  expect([session.model.heard().includes('use tabs'), session.state.queue]).toEqual([false, []]);
  expect(session.events.map(({ text }) => text)).toContain(
    'Step 1.1 ended before its worker had read your message: use tabs',
  );
});
