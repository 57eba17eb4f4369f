import { describe, expect, test } from 'vitest';
import { endingIn } from '../../src/run/workers/agent.ts';
import { commitAll } from '../support/git.ts';
import { isRunning } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { withAgent } from './bench.ts';

const UNASKED = { 'commands.confirm': false, 'files.confirm': false };
const planned = (plan, turns, { settings = {}, files = {}, ...rest } = {}) => {
  const wilk = withAgent(turns, {
    files: { 'plan.md': `1. Task\n${plan}`, ...files },
    settings: { ...UNASKED, ...settings },
    ...rest,
  });
  commitAll(wilk.cwd);
  return wilk;
};
const MAKE_A = '   - [ ] Make a\n     check: test -f a\n';
const error = (message) => ({ reply: { error: { code: -32603, message: 'Internal error', data: { message } } } });

describe("another agent's step", () => {
  test('is decided by its check, which it is sent when that fails', async () => {
    const wilk = planned(MAKE_A, [[{ say: 'DONE: easy' }], [{ ask: 'touch a' }]]);
    await wilk.runPlan();
    expect(wilk.agent.prompts()).toEqual([
      expect.stringContaining('Do step 1.1 now'),
      expect.stringMatching(/^Step 1.1 is not done/),
    ]);
    expect(wilk.steps()).toMatchObject([{ proof: 'turned' }]);
    expect(wilk.engine.state.record.steps.get('1.1')?.files).toEqual(['a']);
  });

  test('with no check needs its word, and is blocked by its word', async () => {
    const turns = [[{ say: 'Done.' }], [{ say: 'DONE: wrote it' }], [{ say: 'BLOCKED: no key' }]];
    const wilk = planned('   - [ ] One\n   - [ ] Two\n', turns);
    await wilk.runPlan({ unattended: true });
    expect(wilk.agent.prompts()[1]).toMatch(/still open/);
    expect(wilk.steps()).toMatchObject([
      { status: 'COMPLETED', state: 'completed' },
      { status: 'BLOCKED', reason: 'no key' },
    ]);
  });

  test.each([
    ['an error', error('You have hit your usage limit')],
    ['text', { say: 'You’ve hit your usage limit. Try again later.' }],
  ])('waits out a limit that comes as %s, at the cost of no try', async (_, limit) => {
    const wilk = planned(MAKE_A, [[limit], [{ ask: 'touch a' }]]);
    expect((await wilk.runPlan({ unattended: true })).status).toBe('completed');
    expect(wilk.agent.prompts()[1]).toContain('Do step 1.1 now');
    expect(wilk.engine.state.record.steps.get('1.1')?.tries).toBe(1);
  });

  test('stays open after any other error, with the reason', async () => {
    const wilk = planned(MAKE_A, [[error('No such model')]]);
    expect((await wilk.runPlan({ unattended: true })).status).toBe('stopped');
    expect(wilk.steps()).toMatchObject([{ status: 'TODO', reason: expect.stringContaining('No such model') }]);
  });

  test('has its own program and worktree in each job, which end with the run', async () => {
    const both = [{ ask: 'touch file-$WILK_SLOT' }, { say: 'DONE' }];
    const wilk = planned('   - [ ] One [P]\n   - [ ] Two [P]\n', [both, both, both]);
    expect((await wilk.runPlan({ jobs: 2 })).status).toBe('completed');
    const starts = wilk.agent.calls('initialize');
    expect(new Set(starts.map(({ cwd }) => cwd)).size).toBe(2);
    expect(wilk.sh('git ls-tree --name-only wilk/plan')).toBe('file-1\nfile-2\nplan.md\n');
    await until(() => !starts.some(({ pid }) => isRunning(pid)));
  });
});

test('a message for one step of several goes to its agent alone', async () => {
  const turn = [{ ask: 'touch file-$WILK_SLOT; until [ -e "$HOME/go" ]; do sleep 0.02; done' }, { say: 'DONE' }];
  const wilk = planned('   - [ ] One [P]\n   - [ ] Two [P]\n', [turn, turn, [{ say: 'DONE' }]]);
  const run = wilk.runPlan({ jobs: 2 });
  await until(() => wilk.agent.answers().length === 2);
  await wilk.tell({ type: 'prompt', text: 'be brief', step: '1.2' });
  wilk.write(`${wilk.home}/go`, '');
  expect((await run).status).toBe('completed');
  const ofSecond = wilk.agent.calls('session/prompt').find(({ params }) => /Do step 1.2/.test(params.prompt[0].text));
  expect(wilk.agent.calls('session/prompt').slice(2)).toMatchObject([
    { pid: ofSecond.pid, params: { prompt: [{ text: 'be brief' }] } },
  ]);
});

describe('with:', () => {
  const plan =
    '   - [ ] Lint\n     run: echo 3 faults\n   - [ ] Fix\n     With: other\n     with: othr\n     check: test -f fixed\n';

  test('hands over one step, with what the command before it printed', async () => {
    const wilk = planned(plan, [[{ run: 'touch fixed' }]], { settings: { with: undefined } });
    expect((await wilk.runPlan()).status).toBe('completed');
    expect(wilk.agent.prompts()).toEqual([expect.stringMatching(/3 faults\n[^]*Do step 1.2 now/)]);
    expect(wilk.notices()).toContainEqual(expect.stringContaining('"with: othr" names no agent'));
  });
});

test('another agent drafts a plan, and may not write meanwhile', async () => {
  const wilk = withAgent([[{ ask: 'touch a' }, { say: `\`\`\`plan\n1. Task\n${MAKE_A}\`\`\`` }]], {
    settings: UNASKED,
  });
  wilk.answer = () => ({ kind: 'no' });
  await wilk.tell({ type: 'new_plan', goal: 'make a' });
  await wilk.engine.idle();
  expect([wilk.sh('ls'), wilk.read('plan.md')]).toEqual(['plan.md\n', `# Plan: make a\n\n1. Task\n${MAKE_A}`]);
});

test.each([
  ['All done.', undefined],
  ['Done', undefined],
  ['DONE: the parser\nTODO: the rest', undefined],
  ['I will end with "DONE: …" later.', undefined],
  ['DONE is what I am not', undefined],
  ['It works.\n\n**DONE:** use parse()\n', { status: 'done', said: 'use parse()' }],
  ['```\nDONE\n```', { status: 'done', said: '```\nDONE\n```' }],
  ['BLOCKED: no key.\nSet one.', { status: 'blocked', reason: 'no key.\nSet one.' }],
])('the reply %j ends a step as %j', (reply, ending) => {
  expect(endingIn(reply)).toEqual(ending);
});
