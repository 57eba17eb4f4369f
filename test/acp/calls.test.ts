import { describe, expect, test } from 'vitest';
import { commandOf, exitCodeIn } from '../../src/acp/report.ts';
import { header } from '../../src/dashboard/bars.ts';
import { withAgent } from './bench.ts';

const edit = (path, oldText, newText) => ({ kind: 'edit', content: [{ type: 'diff', path, oldText, newText }] });
const headerOf = ({ engine: { state } }) =>
  header(state, state.mode, { elapsed: '', isPast: false }, 80)
    .map(({ text }) => text)
    .join('');

describe("another agent's requests", () => {
  test('are answered once, by kind, even when the user says "always"', async () => {
    const wilk = withAgent([[{ ask: 'mkdir a' }, { ask: 'mkdir a' }, { ask: 'touch c' }]]);
    wilk.answer = ({ subject }) => ({ kind: subject === 'touch c' ? 'no' : 'always' });
    await wilk.chat();
    expect(wilk.events('question').map(({ subject }) => subject)).toEqual(['mkdir a', 'touch c']);
    expect(wilk.agent.answers()).toEqual(['id-allow_once', 'id-allow_once', 'id-reject_once']);
    expect(wilk.agent.prompts()).toEqual(['go']);
    expect(headerOf(wilk)).toMatch(/other · auto-execute · confirm/);
  });

  test('are refused if only "always" would allow them', async () => {
    const wilk = withAgent([[{ ask: 'touch a', options: ['allow_always', 'reject_always'] }]]);
    await wilk.chat();
    expect([wilk.agent.answers(), wilk.nodes('Shell')[0].status]).toEqual([['cancelled'], 'failed']);
  });

  test('run an edited command in Wilk, tell the agent, and can be undone', async () => {
    const wilk = withAgent([[{ ask: 'touch asked' }]]);
    wilk.answer = () => ({ kind: 'text', text: 'echo hello | tee edited' });
    await wilk.chat();
    expect(wilk.agent.prompts()[1]).toMatch(/\$ echo hello \| tee edited\nhello/);
    expect(wilk.nodes('Shell')).toMatchObject([{ name: 'Shell(echo hello | tee edited)', status: 'completed' }]);
    expect(wilk.sh('ls')).toBe('edited\n');
    await wilk.tell({ type: 'undo', apply: true });
    expect(wilk.sh('ls')).toBe('');
  });

  test('pass on a reason, and a rule that ended the turn, but not for ever', async () => {
    const denied = Array.from({ length: 20 }, () => [{ ask: 'rm a' }]);
    const wilk = withAgent([[{ ask: 'touch a' }], ...denied], { settings: { 'commands.deny': ['rm'] } });
    wilk.answer = () => ({ kind: 'no', reason: 'use make' });
    await wilk.chat();
    expect(wilk.agent.prompts().slice(1, 3)).toEqual([
      expect.stringContaining('use make'),
      expect.stringContaining('Rule: rm'),
    ]);
    expect(wilk.agent.prompts()).toHaveLength(7);
  });

  test('are refused with auto-execute off', async () => {
    const wilk = withAgent([[{ ask: 'touch a' }, { say: 'Run it.' }]], {
      settings: { 'commands.auto_execute': false },
    });
    await wilk.chat();
    expect([wilk.agent.answers(), wilk.events('question')]).toEqual([['id-reject_once'], []]);
  });

  test('to write show a diff and its warnings, and an ignored file can be undone', async () => {
    const path = '.git/hooks/pre-commit';
    const turn = [
      { ask: 'echo two > local', call: edit('local', 'one\n', 'two\n') },
      { ask: '', call: edit(path, null, 'x') },
    ];
    const wilk = withAgent([turn], { files: { '.gitignore': 'local\n', local: 'one\n' } });
    wilk.answer = ({ warnings }) => ({ kind: warnings.length ? 'no' : 'yes' });
    await wilk.chat();
    expect(wilk.events('question')[0]).toMatchObject({ kind: 'write', subject: 'local\n@@ -1,1 +1,1 @@\n-one\n+two' });
    expect(wilk.nodes('Edit')).toMatchObject([
      { status: 'completed', summary: '+1 −1', view: 'diff' },
      { status: 'skipped' },
    ]);
    await wilk.tell({ type: 'undo', apply: true });
    expect(wilk.read('local')).toBe('one\n');
  });

  test('to read ask only for a secret or outside the project, and any other tool asks', async () => {
    const read = (path) => ({ ask: '', call: { kind: 'read', locations: [{ path }] } });
    const wilk = withAgent([[read('a'), read('.env'), { ask: '', call: { kind: 'fetch', title: 'Fetch a page' } }]]);
    await wilk.chat();
    expect(wilk.events('question').map(({ prompt }) => prompt)).toEqual(['Read this?', 'Let other do this?']);
  });
});

describe("another agent's calls", () => {
  test('show no more than is known', async () => {
    const wilk = withAgent(
      [
        [
          { run: 'echo out; exit 3', end: { status: 'completed', rawOutput: { metadata: { exit: 3 } } } },
          { run: 'true', end: null },
          { call: edit('a', 'one', 'two') },
        ],
      ],
      { files: { a: 'one' } },
    );
    await wilk.chat();
    expect([...wilk.nodes('Shell'), ...wilk.nodes('Edit')]).toMatchObject([
      { status: 'failed', exitCode: 3, result: 'out\n[exit 3]' },
      { status: 'unknown', summary: 'other never said how it ended' },
      { status: 'unknown', summary: 'other says done, but a is unchanged' },
    ]);
  });

  test('are no success where the agent is known to hide exit codes', async () => {
    const wilk = withAgent([[{ run: 'false', end: { status: 'completed' } }]], {
      offers: { agentInfo: { name: 'gemini-cli', version: '1' } },
    });
    await wilk.chat();
    expect(wilk.nodes('Shell')).toMatchObject([{ status: 'unknown', summary: 'no exit code given' }]);
  });

  test('that write unasked name the agent in the header, and a rule that was passed by', async () => {
    const wilk = withAgent([[{ run: 'ls' }], [{ run: 'touch a' }]], { settings: { 'commands.deny': ['touch'] } });
    await wilk.chat();
    expect(headerOf(wilk)).toMatch(/confirm/);
    await wilk.chat();
    expect(headerOf(wilk)).toMatch(/other · auto-execute · doesn't always ask/);
    expect(wilk.notices()).toEqual([expect.stringContaining('deny rule "touch" could not stop it')]);
  });

  test("are undone with what it wrote without telling, but not with the user's edit during a question", async () => {
    const wilk = withAgent([[{ ask: 'echo 1 > a' }, { run: 'echo 2 > a; touch b', call: { kind: 'think' } }]]);
    wilk.answer = () => (wilk.write('mine', 'mine'), { kind: 'yes' });
    await wilk.chat();
    expect(wilk.nodes('Shell')[0].files).toContainEqual({ path: 'a', change: 'created' });
    await wilk.tell({ type: 'undo', apply: true });
    expect(wilk.sh('ls')).toBe('mine\n');
  });

  test('show thinking, to-dos as claims, context and cost', async () => {
    const usage = (used, amount) => ({
      update: { sessionUpdate: 'usage_update', used, size: 1000, cost: { amount, currency: 'USD' } },
    });
    const entries = [
      { content: 'Look', status: 'completed', priority: 'low' },
      { content: 'Fix', status: 'in_progress', priority: 'low' },
    ];
    const wilk = withAgent([
      [
        { update: { sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Hmm.' } }, say: 'Well.' },
        { update: { sessionUpdate: 'plan', entries } },
        usage(100, 0.25),
        usage(300, 0.75),
        {
          reply: {
            result: { stopReason: 'end_turn', usage: { inputTokens: 900, outputTokens: 50, totalTokens: 950 } },
          },
        },
      ],
    ]);
    await wilk.chat();
    expect(wilk.events('message')).toContainEqual(expect.objectContaining({ reasoning: 'Hmm.' }));
    expect(wilk.steps()).toMatchObject([{ status: 'COMPLETED', state: 'completed' }, { status: 'IN_PROGRESS' }]);
    expect(wilk.engine.state).toMatchObject({
      context: { tokens: 300, window: 1000 },
      usage: { input: 900, output: 50, cost: 0.75 },
    });
  });
});

test.each([
  [{ rawInput: { command: 'ls' }, title: 'List' }, 'ls'],
  [{ title: 'ls -l' }, 'ls -l'],
  [{ rawInput: { command: ['/bin/bash', '-lc', 'a && b'] } }, 'a && b'],
  [{ rawInput: { command: ['rm', 'a b'] } }, "rm 'a b'"],
  [{ rawInput: { command: 'ls', cwd: '/p' } }, 'ls'],
  [{ rawInput: { command: 'a; b', cwd: '/q' } }, 'cd /q || exit\na; b'],
  [{ rawInput: {}, title: 'Terminal' }, undefined],
])('the command of %j is %j', (fields, command) => {
  expect(commandOf({ toolCallId: '1', kind: 'execute', ...fields }, '/p', false)).toBe(command);
});

test.each([
  { _meta: { terminal_exit: { exit_code: 3 } } },
  { rawOutput: { exitCode: 3 } },
  { rawOutput: { metadata: { exit: 3 } } },
])('the exit code of %j is 3', (fields) => expect(exitCodeIn({ toolCallId: '1', ...fields })).toBe(3));
