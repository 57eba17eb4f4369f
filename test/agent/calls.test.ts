import { expect, test } from 'vitest';
import * as z from 'zod';
import { runCalls } from '../../src/agent/calls.ts';
import { leadAgent } from '../../src/agent/lead-agent.ts';
import { interruptNode } from '../../src/runtime/nodes.ts';
import { conversation } from '../support/conversation.ts';
import { gate } from '../support/gate.ts';
import { say } from '../support/model.ts';
import { until } from '../support/until.ts';

/** Runs one reply's calls against tools that log their start, and wait until their `id` is released. */
async function reply(...calls: [name: string, args: unknown][]) {
  const wilk = await conversation();
  const started: string[] = [];
  const gates = new Map<string, ReturnType<typeof gate>>();
  const tool = (name: string, concurrent: boolean) => ({
    name,
    concurrent,
    description: '',
    schema: z.object({ id: z.string(), limit: z.number().optional() }),
    label: ({ id }) => id,
    async run({ id }, { signal }) {
      if (id === 'throws') throw new Error('It broke.');
      started.push(id);
      gates.set(id, gate());
      signal.addEventListener('abort', gates.get(id)!.open);
      if (id !== 'quick') await gates.get(id)!.wait();
      signal.throwIfAborted();
      return { summary: id, result: `result ${id}` };
    },
  });
  const toolCalls = calls.map(([name, args], index) => ({
    id: `c${index}`,
    name,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  wilk.engine.turns.start('test', async (turn) => {
    wilk.engine.commit({ type: 'message', agent: 'main', role: 'assistant', text: '', calls: toolCalls });
    await runCalls(
      { ...(await leadAgent(turn, wilk.engine.planner.hooks)), tools: [tool('read', true), tool('write', false)] },
      toolCalls,
    );
    return { status: 'completed' };
  });
  return {
    ...wilk,
    reached: (...ids: string[]) => expect.poll(() => started).toEqual(ids),
    release: (id: string) => gates.get(id)!.open(),
    async results() {
      await wilk.ended();
      return wilk.engine.conversations.messagesOf('main').flatMap(({ role, text }) => (role === 'tool' ? text : []));
    },
  };
}

test('neighbouring reads run together, a write runs alone, and results keep their order', async () => {
  const wilk = await reply(['read', { id: 'a' }], ['read', { id: 'b' }], ['write', { id: 'c' }], ['read', { id: 'd' }]);
  await wilk.reached('a', 'b');
  wilk.release('b');
  await until(() => wilk.row('b').status === 'completed');
  await wilk.reached('a', 'b');
  wilk.release('a');
  await wilk.reached('a', 'b', 'c');
  wilk.release('c');
  await wilk.reached('a', 'b', 'c', 'd');
  wilk.release('d');
  expect(await wilk.results()).toEqual(['result a', 'result b', 'result c', 'result d']);
});

test.each([
  ['raed', {}, /no tool "raed". Did you mean read\? You have: read, write/],
  ['constructor', {}, /no tool "constructor"/],
  ['read', '{"id": "a', /cut off or not JSON/],
  ['read', 'null', /Wrong arguments for read/],
  ['read', '[]', /expected object/],
  ['read', { id: 7 }, /id: .*expected string.* It takes: id, limit\?$/],
  ['write', { id: 'quick', cwd: 'web' }, /nothing ran\. cwd: no such argument\. It takes: id, limit\?$/],
  ['read', { id: 'throws' }, /^It broke.$/],
])('the call %s %j fails with its fault, and the next still runs', async (name, args, fault) => {
  const wilk = await reply([name, args], ['write', { id: 'quick' }]);
  expect(await wilk.results()).toEqual([expect.stringMatching(fault), 'result quick']);
  expect(wilk.rows().map(({ status }) => status)).toEqual(['failed', 'completed']);
});

test('null stands for an argument that is left out', async () => {
  const wilk = await reply(['read', { id: 'quick', limit: null }]);
  expect(await wilk.results()).toEqual(['result quick']);
});

test.each(['description', 'explanation', 'Reasoning'])('a remark such as %s does not spoil a call', async (key) => {
  const wilk = await reply(['write', { id: 'quick', [key]: 'To see what happens' }]);
  expect(await wilk.results()).toEqual(['result quick']);
});

test('an interrupt gives every call a result, and says which never began', async () => {
  const wilk = await reply(['write', { id: 'quick' }], ['write', { id: 'b' }], ['write', { id: 'c' }]);
  await wilk.reached('quick', 'b');
  await wilk.send({ type: 'interrupt' });
  expect(await wilk.results()).toEqual([
    'result quick',
    'The user interrupted this.',
    expect.stringMatching('not done'),
  ]);
  await wilk.reached('quick', 'b');
});

test('one row can be interrupted alone, and only while it works', async () => {
  const wilk = await reply(['write', { id: 'a' }], ['write', { id: 'quick' }]);
  await wilk.reached('a');
  expect(interruptNode(wilk.engine, wilk.row('a').id)).toBe(true);
  expect(await wilk.results()).toEqual(['The user interrupted this.', 'result quick']);
  expect(interruptNode(wilk.engine, wilk.row('a').id)).toBe(false);
});

test('an interrupt at a question leaves a conversation that a server accepts', async () => {
  const touch = (name: string): [string, object] => ['shell_exec', { command: `touch ${name}` }];
  const wilk = await conversation({ script: [{ calls: [touch('a'), touch('b')] }, say('Fine.')] });
  await wilk.begin('go');
  await until(() => wilk.state.question);
  await wilk.send({ type: 'interrupt' });
  await wilk.ended();
  expect((await wilk.ask('again')).reply).toBe('Fine.');
  expect([wilk.model.faults, wilk.model.results().length, wilk.has('a'), wilk.has('b')]).toEqual([[], 2, false, false]);
});
