import { describe, expect, onTestFinished, test } from 'vitest';
import { AgentConnection } from '../../src/acp/connection.ts';
import { askingVariables } from '../../src/acp/opencode.ts';
import { scriptedAgent } from '../support/acp.ts';
import { thisMachine } from '../../src/exec/host.ts';
import { isRunning } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { withAgent } from './bench.ts';

const LOADS = { agentCapabilities: { loadSession: true } };
const CLAUDE = { ...LOADS, agentInfo: { name: '@agentclientprotocol/claude-agent-acp', version: '1' } };

describe('a conversation with another agent', () => {
  test('takes what is typed meanwhile as the next prompt', async () => {
    const wilk = withAgent([[{ ask: 'touch a' }], [{ say: 'Both.' }]]);
    const stop = wilk.engine.onEvent(({ type }) => {
      if (type !== 'question') return;
      stop();
      void wilk.tell({ type: 'prompt', text: 'and b' });
    });
    expect(await wilk.chat()).toMatchObject({ status: 'completed', reply: 'Both.' });
    expect(wilk.agent.prompts()).toEqual(['go', 'and b']);
  });

  test('ends a command at an interrupt, and then carries on in the same session and mode', async () => {
    const modes = { currentModeId: 'auto', availableModes: [] };
    const wilk = withAgent([[{ say: 'Wait.', run: 'echo $$ > pid; exec sleep 60' }]], { offers: CLAUDE, modes });
    const turn = wilk.chat();
    const pid = await until(() => wilk.sh('cat pid || true').trim());
    await wilk.tell({ type: 'interrupt' });
    expect([(await turn).status, wilk.nodes('Shell')[0].status, isRunning(pid)]).toEqual([
      'interrupted',
      'interrupted',
      false,
    ]);
    await wilk.chat('again');
    expect(wilk.agent.prompts()).toEqual(['go', 'again']);
    expect(wilk.agent.calls('session/load')).toHaveLength(1);
    expect(wilk.agent.calls('session/set_mode').map(({ params }) => params.modeId)).toEqual(['default', 'default']);
  });

  test('ends a command that it hears of only after the interrupt', async () => {
    const late = { run: 'echo $$ > pid; exec sleep 60', reportsLate: true };
    const wilk = withAgent([[late]]);
    const turn = wilk.chat();
    const pid = await until(() => wilk.sh('cat pid || true').trim());
    await wilk.tell({ type: 'interrupt' });
    await turn;
    expect([wilk.nodes('Shell')[0].status, isRunning(pid)]).toEqual(['interrupted', false]);
  });

  test('leaves a stricter mode as it is', async () => {
    const wilk = withAgent([], { offers: CLAUDE, modes: { currentModeId: 'plan', availableModes: [] } });
    await wilk.chat();
    expect(wilk.agent.calls('session/set_mode')).toEqual([]);
  });

  test('ends an agent that ignores a cancel', async () => {
    const wilk = withAgent([[{ say: 'So far', hang: 'deaf' }]]);
    const turn = wilk.chat();
    await until(() => wilk.engine.state.live.replies.get('main')?.text);
    await wilk.tell({ type: 'interrupt' });
    expect(await turn).toMatchObject({ status: 'interrupted', reply: 'So far' });
    expect(isRunning(wilk.agent.heard()[0].pid)).toBe(false);
  });

  test.each([
    ['loads its session', { offers: LOADS }, /^more$/],
    ['gets a recap', {}, /User: go\n\nAgent: Hello.[^]*more$/],
    [
      'gets a recap if it has lost its session',
      { offers: LOADS, replies: { 'session/load': { error: { code: -32002, message: 'Gone' } } } },
      /Agent: Hello/,
    ],
  ])('%s after a resume', async (_, traits, prompt) => {
    const wilk = withAgent([[{ say: 'Hello.' }]], traits);
    await wilk.chat();
    await wilk.resume();
    await wilk.chat('more');
    expect(wilk.agent.prompts()[1]).toMatch(prompt);
  });

  test('is stopped by --max-time in mid-turn', async () => {
    const wilk = withAgent([[{ hang: true, reply: { result: { stopReason: 'cancelled' } } }]], {
      invocation: { maxTime: 500 },
    });
    expect(await wilk.chat()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('--max-time') });
  });

  test('is stopped by --max-cost if it reports none', async () => {
    const wilk = withAgent([], { invocation: { maxCost: 1 } });
    await wilk.chat();
    expect(await wilk.chat()).toMatchObject({
      status: 'stopped',
      reason: expect.stringContaining("other doesn't report"),
    });
  });
});

describe('an agent at fault', () => {
  test('that dies is named, loses nothing, and is started again', async () => {
    const wilk = withAgent([[{ run: 'touch a', end: null }, { say: 'Half' }, { exit: 7 }], [{ say: 'Back.' }]]);
    const reason = 'The agent other exited with code 7. It printed: Error: out of cheese';
    expect(await wilk.chat()).toMatchObject({
      status: 'failed',
      reason,
      reply: 'Half',
      files: new Map([['a', 'created']]),
    });
    expect((await wilk.chat()).reply).toBe('Back.');
  });

  test('that prints noise and sends unknown messages is heard all the same', async () => {
    const wilk = withAgent([
      [
        { print: 'Loading \x1b[31m…\n{"level":"info"}\n{"jsonrpc": broken\n', times: 1000 },
        { update: { sessionUpdate: 'telepathy' } },
        { request: 'fs/read_text_file' },
        { say: 'Fine.' },
      ],
    ]);
    expect(await wilk.chat()).toMatchObject({ status: 'completed', reply: 'Fine.' });
    expect(wilk.notices()).toEqual([
      'other prints lines that are no messages, which Wilk skips: Loading …',
      "other sent updates that Wilk can't read or show.",
    ]);
    expect(wilk.agent.heard().flatMap(({ error }) => error?.code ?? [])).toEqual([-32601]);
  });

  test('that floods has its text cut in the middle, and is ended for an endless line', async () => {
    const flood = Array.from({ length: 30 }, () => ({ say: 'x'.repeat(100_000) }));
    const wilk = withAgent([[...flood, { say: 'end' }], [{ print: 'x', times: 33e6, hang: true }]]);
    const { reply } = await wilk.chat();
    expect([reply.length < 1_100_000, reply.endsWith('end')]).toEqual([true, true]);
    expect((await wilk.chat()).reason).toContain('The agent other sent a message of over 32 MB, and was ended.');
  });

  test('that lacks a login gives its own remedy', async () => {
    const offers = { authMethods: [{ id: 'a', name: 'Log in', description: 'Run `other login`' }] };
    const wilk = withAgent([], {
      offers,
      replies: { 'session/new': { error: { code: -32000, message: 'Authentication required' } } },
    });
    expect((await wilk.chat()).reason).toBe('other needs a login (Authentication required). Run `other login`');
  });

  test('that hangs at the start is given up', async () => {
    const { settings } = scriptedAgent([], { replies: { initialize: null } });
    const launch = { ...thisMachine('.').launch({}), async close() {} };
    const connection = new AgentConnection(
      { name: 'other', env: {}, ...settings },
      { cwd: '.', launch, warn() {}, startMs: 100 },
    );
    onTestFinished(() => connection.close());
    await expect(connection.greet(new AbortController().signal)).rejects.toThrow('other did not answer within 100ms');
  });

  test.each([
    ['codex', 'needs "codex-acp", which is not on PATH. Install it: npm install -g @agentclientprotocol/codex-acp'],
    ['clade', 'Did you mean'],
  ])('that is missing (%s) is refused with the remedy', async (name, text) => {
    const wilk = withAgent([], { settings: { with: name }, invocation: { env: {} } });
    expect(await wilk.tell({ type: 'prompt', text: 'go' })).toEqual({
      ok: false,
      usage: true,
      text: expect.stringContaining(text),
    });
  });
});

test.each([
  [undefined, { '*': 'ask' }],
  ['deny', { '*': 'deny' }],
  [{ '*': 'deny', edit: 'allow' }, { '*': 'deny' }],
  [{ bash: 'allow' }, { '*': 'ask' }],
  [{ bash: { 'rm *': 'deny', 'git *': 'allow' } }, { '*': 'ask', 'rm *': 'deny', 'git *': 'ask' }],
  [{ bash: { 'git *': 'allow', '*': 'deny' } }, { 'git *': 'ask', '*': 'deny' }],
])("opencode's rules %j are tightened, in their order", (permission, bash) => {
  const rules = JSON.parse(askingVariables(permission, undefined).OPENCODE_PERMISSION);
  expect(Object.entries(rules.bash)).toEqual(Object.entries(bash));
});
