import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { UNASKED, conversation } from '../support/conversation.ts';
import { gate } from '../support/gate.ts';
import { listen } from '../support/http.ts';
import { refuse, say, sh, use } from '../support/model.ts';
import { API_KEY } from '../support/project.ts';
import { until } from '../support/until.ts';

const search = (pattern) => use('file_search', { pattern: `${pattern}` });
const delegate = (prompt: string): [string, unknown] => ['delegate', { agent: 'code-analyzer', prompt }];
const isMain = ({ tools }) => tools?.some((tool) => tool.function.name === 'delegate');

test('text that was streamed before an interrupt stays in the conversation', async () => {
  const wilk = await conversation({ script: [{ pieces: ['So far', gate().wait] }] });
  await wilk.begin('go');
  await until(() => wilk.state.live.replies.get('main')?.text);
  await wilk.send({ type: 'interrupt' });
  expect((await wilk.ended()).status).toBe('interrupted');
  await wilk.ask('and?');
  expect(wilk.model.heard()).toBe('go\nSo far\nand?');
});

test('an empty reply is pointed out', async () => {
  const wilk = await conversation({ script: [{}] });
  await wilk.ask('go');
  expect(wilk.notices).toEqual(['The model gave an empty reply.']);
});

describe('a limit', () => {
  test('on repeats lets the model go on after a yes, and stops it after a no', async () => {
    const wilk = await conversation({ script: () => search('same') });
    await wilk.begin('go');
    expect(await wilk.answer('yes')).toMatchObject({ kind: 'limit', subject: expect.stringContaining('file_search') });
    await wilk.answer('no');
    expect([(await wilk.ended()).status, wilk.model.requests.length]).toEqual(['stopped', 10]);
  });

  test.each([
    ['its time', () => sh('sleep 0.0$RANDOM; echo "1 failed in 0.$RANDOM s"; false')],
    ['its log', () => sh('seq 9000')],
    ['a remark', (number) => use('shell_exec', { command: 'true', description: `Try ${number}` })],
  ])('on repeats is reached by a command that differs only in %s', async (_what, reply) => {
    const script = (_request, number) => (number < 5 ? reply(number) : say('Not stopped.'));
    const wilk = await conversation({ script, settings: UNASKED });
    await wilk.begin('go');
    expect(await wilk.answer('no')).toMatchObject({ kind: 'limit', subject: expect.stringContaining('5 times') });
  });

  test('on steps is shared by all agents, who ask one question between them', async () => {
    const script = (request, number) => (isMain(request) ? { calls: ['a', 'b', 'c'].map(delegate) } : search(number));
    const wilk = await conversation({ script });
    wilk.engine.configure({ ...wilk.engine.invocation, maxSteps: 4 });
    let questions = 0;
    wilk.engine.onEvent(({ type }) => type === 'question' && questions++);
    await wilk.begin('go');
    await wilk.answer('yes');
    await wilk.answer('no');
    expect([(await wilk.ended()).status, wilk.model.requests.length, questions]).toEqual(['stopped', 8, 2]);
  });
});

describe('a compaction', () => {
  async function whileSummarising() {
    const summary = gate();
    const replies = [sh('seq 900'), say('Counted.'), { pieces: ['Notes', summary.wait] }];
    const wilk = await conversation({ script: replies, settings: UNASKED });
    await wilk.ask('count');
    await wilk.send({ type: 'compact' });
    await until(() => wilk.model.requests.length === 3);
    return { wilk, summary };
  }

  test('keeps what is added while the summary is being written', async () => {
    const { wilk, summary } = await whileSummarising();
    await wilk.send({ type: 'run_command', command: 'echo meanwhile' });
    await until(() => wilk.engine.conversations.entriesOf('main').at(-1).origin === 'note');
    summary.open();
    await wilk.ended();
    await wilk.ask('and?');
    expect(wilk.model.heard()).toMatch(/Notes\nCounted\.\n[^]*meanwhile[^]*and\?$/);
  });

  test('that is interrupted changes nothing', async () => {
    const { wilk } = await whileSummarising();
    await wilk.send({ type: 'interrupt' });
    await wilk.ended();
    await wilk.ask('and?');
    expect([wilk.row('Compact').status, wilk.model.heard()]).toEqual([
      'interrupted',
      expect.stringContaining('\n450\n'),
    ]);
  });

  test("of an agent's conversation hangs under that agent, and keeps its task", async () => {
    let reads = 0;
    const script = (request, number) => {
      if (request.tool_choice === 'none') return say('Notes.');
      if (isMain(request)) return number ? say('Done.') : { calls: [delegate('Study the kestrel')] };
      return reads < 6 ? use('file_read', { path: 'long.txt', offset: ++reads }) : say('Studied.');
    };
    const files = { 'long.txt': 'a line of the long file\n'.repeat(150) };
    const wilk = await conversation({ script, files, settings: { context_window: 5000 } });
    expect((await wilk.ask('go')).status).toBe('completed');
    expect(wilk.row('Compact').parent.kind).toBe('agent');
    expect(wilk.model.requests.at(-2).messages[1].content).toMatch(/shortened[^]*Study the kestrel/);
  });
});

describe('setting up another server', () => {
  async function otherServer() {
    const asked: string[] = [];
    const server = createServer(async (request, response) => {
      const { model = 'list' } = request.method === 'POST' ? await json(request) : {};
      asked.push(`${model} ${request.headers.authorization}`);
      const data = [{ id: 'small' }, { id: 'big', context_length: 50_000 }];
      refuse(200, { data, choices: [{ message: { content: 'Hello.' } }] }).raw(response, request);
    });
    return { baseUrl: `http://127.0.0.1:${await listen(server)}/v1`, asked };
  }

  test.each([
    [undefined, 'WILK_API_KEY', 'undefined'],
    ['OTHER_KEY', 'OTHER_KEY', 'Bearer other-secret'],
  ])('with the key variable %s saves the name %s, and sends only that key', async (apiKeyEnv, name, header) => {
    const { baseUrl, asked } = await otherServer();
    const wilk = await conversation({ env: { OTHER_KEY: 'other-secret' } });
    const server = { baseUrl, apiKeyEnv };
    expect(await wilk.send({ type: 'list_models', server })).toEqual({ ok: true, items: ['big', 'small'] });
    await wilk.send({ type: 'use_model', model: 'big', server });
    expect((await wilk.ask('hi')).reply).toBe('Hello.');

    expect(new Set(asked)).toEqual(new Set([`list ${header}`, `big ${header}`]));
    expect([wilk.state.mode.model, wilk.state.context.window]).toEqual(['big', 50_000]);
    const saved = JSON.parse(readFileSync(join(wilk.root, 'config/wilk/config.json'), 'utf8'));
    expect(saved).toEqual({ base_url: baseUrl, model: 'big', api_key_env: name });
  });

  test.each([
    [{ baseUrl: 'localhost:1234' }, 'an http or https address'],
    [{ baseUrl: 'https://model.test', apiKeyEnv: API_KEY }, "not the key's value"],
  ])('refuses %j, and saves nothing', async (server, cause) => {
    const wilk = await conversation();
    const reply = await wilk.send({ type: 'use_model', model: 'big', server });
    expect(reply).toEqual({ ok: false, usage: true, text: expect.stringContaining(cause) });
    expect([reply.text.includes(API_KEY), wilk.has('../config/wilk/config.json')]).toEqual([false, false]);
  });
});
