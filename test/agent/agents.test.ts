import { describe, expect, test } from 'vitest';
import { UNASKED, conversation } from '../support/conversation.ts';
import { gate } from '../support/gate.ts';
import { refuse, say, sh, use, type Reply } from '../support/model.ts';
import { until } from '../support/until.ts';

type Part = (step: number, request) => Reply | Promise<Reply>;

const whoOf = ({ messages }) => /^I am (\w+)/.exec(messages[0].content)?.[1] ?? 'main';
const toolsOf = ({ tools = [] }) => tools.map((tool: { function: { name: string } }) => tool.function.name);
const forever = gate().wait;
const REFUSAL = refuse(400, { error: { message: 'no such luck' } });

/** A project with an agent for each part but `main`. A part is told how many replies its conversation has had. */
async function team(parts: Record<string, Part>, { head = '', ...options } = {}) {
  const names = Object.keys(parts).filter((name) => name !== 'main');
  const files = Object.fromEntries(
    names.map((name) => [`.wilk/agents/${name}.md`, `---\ndescription: Is ${name}\n${head}\n---\nI am ${name}.`]),
  );
  const script = (request) => {
    const step = request.messages.filter(({ role }) => role === 'assistant').length;
    return parts[whoOf(request)]?.(step, request) ?? say('Summed up.');
  };
  const wilk = await conversation({ ...options, files: { 'a.txt': 'alpha', ...files }, script });
  return { ...wilk, requestsOf: (name: string) => wilk.model.requests.filter((request) => whoOf(request) === name) };
}

describe('one @name', () => {
  test('runs that agent alone, and its findings are the reply that the main conversation goes on from', async () => {
    const wilk = await team(
      { left: (step) => (step ? say('Found **it**.') : use('file_read', { path: 'a.txt' })) },
      { head: 'tools: [file_read]\nmodel: small' },
    );
    const turn = await wilk.ask('@Left, look around');
    expect([turn.status, turn.reply, wilk.requestsOf('main')]).toEqual(['completed', 'Found **it**.', []]);
    const [first] = wilk.model.requests;
    expect([first.model, toolsOf(first), first.messages[1].content]).toEqual(['small', ['file_read'], 'look around']);
    const row = wilk.row('Agent(left)');
    expect(row).toMatchObject({ kind: 'agent', result: 'Found **it**.', summary: 'Done after 1 tool use' });
    expect([row.children.map(({ name }) => name), row.tokens! > 0]).toEqual([['Read(a.txt)'], true]);

    await wilk.ask('go on');
    expect(wilk.model.heard()).toBe('@Left, look around\nFound **it**.\ngo on');
  });

  test('that fails, fails the turn with the reason', async () => {
    const wilk = await team({ left: () => REFUSAL });
    expect(await wilk.ask('@left go')).toMatchObject({
      status: 'failed',
      reason: expect.stringMatching(/left: .*luck/),
    });
  });

  test.each([
    ['a call', sh('touch made')],
    ['a run: line', say('run: touch made')],
  ])('without the shell runs no command by %s', async (_how, reply) => {
    const wilk = await team({ left: (step) => (step ? say('Oh.') : reply) }, { head: 'tools: []', settings: UNASKED });
    await wilk.ask('@left go');
    expect([wilk.has('made'), wilk.model.requests[0].tools]).toEqual([false, undefined]);
  });

  test('cannot change the plan', async () => {
    const wilk = await team({ left: () => say('```plan\n1. Task\n   - [ ] Step\n```') });
    await wilk.ask('@left go');
    expect(toolsOf(wilk.model.requests[0])).toEqual(expect.not.arrayContaining(['plan']));
    expect(wilk.state.plan).toBeUndefined();
  });

  test.each([
    ['@lefft go', 'There is no agent "lefft". Did you mean left?'],
    ['@left @nobody go', 'The agents are code-analyzer, left,'],
    ['@left', 'Write the job after the name'],
  ])('%j is refused before a turn starts', async (text, reason) => {
    const wilk = await team({ left: () => say('') });
    const reply = await wilk.send({ type: 'prompt', text });
    expect([reply, wilk.state.turns]).toEqual([{ ok: false, usage: true, text: expect.stringContaining(reason) }, []]);
  });

  test('sent during a turn gets a turn of its own, while other messages steer', async () => {
    const held = gate();
    const wilk = await team({
      main: async (step) => (step ? say('Steered.') : held.wait().then(() => say('First.'))),
      left: () => say('Mine.'),
    });
    const replies = new Map();
    wilk.engine.onEvent(() => wilk.state.turn && replies.set(wilk.state.turn.node.name, wilk.state.turn.reply));
    await wilk.begin('start');
    await until(() => wilk.model.requests.length);
    await Promise.all(['see @a.txt', '@left look', 'and then'].map(wilk.begin));
    held.open();
    await wilk.ended();
    expect([...replies]).toEqual([
      ['start', 'Steered.'],
      ['@left look', 'Mine.'],
      ['and then', 'Steered.'],
    ]);
    expect(JSON.stringify(wilk.requestsOf('main')[1])).toContain('alpha');
  });
});

describe('several @names', () => {
  test('work at once, each alone with the job and its attachments, and then a synthesis', async () => {
    const both = (text: string) => async () => {
      await until(() => wilk.model.requests.length >= 2);
      return say(text);
    };
    const wilk = await team({ left: both('L-finding'), right: both('R-finding') });
    const turn = await wilk.ask('@left @right @left audit @a.txt');
    expect(turn.reply).toBe('Summed up.');
    expect(turn.node.children.map(({ name, status }) => `${name} ${status}`)).toEqual(
      ['Read(a.txt)', 'Agent(left)', 'Agent(right)', 'Synthesis'].map((name) => `${name} completed`),
    );
    for (const name of ['left', 'right'])
      expect(wilk.requestsOf(name)[0].messages[1].content).toMatch(/^audit[^]*alpha/);
    for (const finding of ['L-finding', 'R-finding']) expect(wilk.model.heard()).toContain(finding);
  });

  test('go on when one fails and one is interrupted, and the synthesis is told', async () => {
    const wilk = await team({
      good: () => say('G-finding'),
      bad: () => REFUSAL,
      slow: (step) => (step ? { pieces: [forever] } : { text: 'Half way.', ...use('file_read', { path: 'a.txt' }) }),
    });
    await wilk.begin('@good @bad @slow go');
    await until(() => wilk.requestsOf('slow').length === 2);
    await wilk.send({ type: 'interrupt', node: wilk.row('Agent(slow)').id });
    expect((await wilk.ended()).status).toBe('completed');
    expect(wilk.row('Synthesis').summary).toBe('From 1 of 3 agents');
    expect(wilk.model.heard()).toMatch(/agent="bad" status="failed">\n.*no such luck/);
    expect(wilk.model.heard()).toMatch(/agent="slow" status="interrupted">\n.*user interrupted[^<]*Half way/);
  });

  test('that all fail get no synthesis, and their fault is told once', async () => {
    const wilk = await team({ left: () => REFUSAL, right: () => REFUSAL });
    const { status, reason } = await wilk.ask('@left @right go');
    expect([status, wilk.requestsOf('main')]).toEqual(['failed', []]);
    expect(reason).toMatch(/^left, right: .*no such luck.*$/);
  });

  test('end in a failed turn if the synthesis fails', async () => {
    const wilk = await team({ left: () => say('L'), right: () => say('R'), main: () => REFUSAL });
    expect(await wilk.ask('@left @right go')).toMatchObject({
      status: 'failed',
      reason: expect.stringMatching('luck'),
    });
  });

  test('all stop with the turn, and what was found is kept', async () => {
    const wilk = await team({ quick: () => say('Q-finding'), slow: () => ({ pieces: [forever] }) });
    await wilk.begin('@quick @slow go');
    await until(() => wilk.row('Agent(quick)')?.status === 'completed');
    await wilk.send({ type: 'interrupt' });
    expect([(await wilk.ended()).status, wilk.row('Agent(slow)').status]).toEqual(['interrupted', 'interrupted']);
    await wilk.ask('so?');
    expect(wilk.model.heard()).toContain('Q-finding');
  });

  test('queue their questions, each under its own name', async () => {
    const touch = (name: string) => (step: number) => (step ? say('Done.') : sh(`touch ${name}`));
    const wilk = await team({ left: touch('left'), right: touch('right') });
    await wilk.begin('@left @right go');
    await until(() => wilk.state.questions.size === 2);
    const [first, second] = [await wilk.answer('yes'), await wilk.answer('no')];
    await wilk.ended();
    for (const { asker, subject } of [first, second]) expect(subject).toBe(`touch ${asker}`);
    expect([wilk.has(first.asker), wilk.has(second.asker)]).toEqual([true, false]);
  });

  test('that edit one file at once take turns, and the one that comes second is told to try again', async () => {
    const edit =
      (old_text: string) =>
      (_step, { messages }) =>
        messages.at(-1).content.startsWith('Changed')
          ? say('Done.')
          : use('file_edit', { path: 'b.txt', old_text, new_text: old_text.toUpperCase() });
    const wilk = await team({ left: edit('one'), right: edit('two') }, { settings: UNASKED });
    wilk.write('b.txt', 'one\ntwo\n');
    await wilk.ask('@left @right go');
    await wilk.ask('show @b.txt');
    expect(wilk.row('Read(b.txt)').result).toMatch(/ONE\n.*TWO/);
  });
});

describe('delegate', () => {
  const delegate = (agent: string, count = 1): Reply => ({
    calls: Array.from({ length: count }, (_, index) => ['delegate', { agent, prompt: `job ${index}` }]),
  });
  const once = (reply: Reply) => (step: number) => (step ? say('Thanks.') : reply);

  test('lists the agents, runs one as a branch, and gives back its findings', async () => {
    const wilk = await team({ main: once(delegate('@left')), left: () => say('L-finding') });
    const turn = await wilk.ask('go');
    expect(JSON.stringify(wilk.model.requests[0].tools)).toContain('left: Is left');
    expect(turn.node.children).toMatchObject([{ kind: 'agent', name: 'Agent(left)', toolName: 'delegate' }]);
    expect([wilk.model.results(), turn.reply]).toEqual([['L-finding'], 'Thanks.']);
  });

  test('tells the model the nearest name', async () => {
    const wilk = await team({ main: once(delegate('reseacher')) });
    await wilk.ask('go');
    expect(wilk.model.results()[0]).toContain('Did you mean researcher?');
  });

  test('goes two deep, even when every slot is held by an agent that waits', async () => {
    const wilk = await team({ main: once(delegate('left', 9)), left: once(delegate('left')) });
    expect((await wilk.ask('go')).status).toBe('completed');
    expect(wilk.rows().filter(({ kind }) => kind === 'agent')).toHaveLength(18);
    expect(wilk.rows().filter(({ result }) => result?.startsWith('There is no tool "delegate"'))).toHaveLength(9);
  });

  test('runs eight at once, and one that waits can be interrupted', async () => {
    const held = gate();
    const wilk = await team({ main: once(delegate('left', 10)), left: () => held.wait().then(() => say('Done.')) });
    await wilk.begin('go');
    await until(() => wilk.requestsOf('left').length === 8);
    const statuses = () => wilk.rows().map(({ status }) => status);
    expect(statuses()).toEqual([...Array(8).fill('running'), 'pending', 'pending']);
    await wilk.send({ type: 'interrupt', node: wilk.rows()[8].id });
    held.open();
    await wilk.ended();
    expect(statuses()).toEqual([...Array(8).fill('completed'), 'interrupted', 'completed']);
  });
});

describe('an agent without a shell', () => {
  const head = 'tools: [file_read, file_search]';
  const withoutTools =
    (...replies: string[]): Part =>
    (step, { tools }) =>
      tools ? refuse(400, { error: 'does not support tools' }) : say(replies[step]);

  test('on a model without tools, is taught use: lines and reads through them', async () => {
    const lines = 'Looking.\r\nuse: file_read {"path": "a.txt"}\r\n**Use:** `file_search {"pattern": "al.*"}`';
    const wilk = await team({ left: withoutTools(lines, 'Found it.') }, { head });
    expect((await wilk.ask('@left go')).reply).toBe('Found it.');
    const { messages } = wilk.model.requests.at(-1);
    expect(messages[0].content).toMatch(/^use: [^]*^- file_read \(path, offset\?, limit\?\): Read/m);
    expect(wilk.model.heard()).toMatch(/1\talpha[^]*a\.txt:1:alpha/);
  });

  test('gets no further by them than by calls', async () => {
    const lines = [
      'use: file_write {"path": "b", "content": ""}',
      'use: shell_exec {"command": "touch b"}',
      'run: touch b',
      'use: file_read {"path": "a.t',
      'use: file_read {"path": ".env"}',
    ];
    const wilk = await team({ left: withoutTools(lines.join('\n'), 'Stuck.') }, { head, settings: UNASKED });
    wilk.write('.env', 'KEY=hush');
    await wilk.begin('@left go');
    expect((await wilk.answer('no')).prompt).toBe('Read this file?');
    await wilk.ended();
    expect(wilk.model.heard()).toMatch(/no tool "file_write"[^]*no tool "shell_exec"[^]*cut off[^]*declined/);
    expect([wilk.has('b'), wilk.model.heard().includes('hush')]).toEqual([false, false]);
  });

  test('on a model with tools, may quote such a line, and hears no rules for editing', async () => {
    const wilk = await team({ left: () => say('use: file_read {"path": "a.txt"}') }, { head });
    await wilk.ask('@left go');
    expect([wilk.model.requests.length, wilk.row('Agent(left)').children]).toEqual([1, []]);
    expect(wilk.model.requests[0].messages[0].content).not.toMatch(/use:|before you edit|running the tests/);
  });
});
