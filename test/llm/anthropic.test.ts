import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { Model } from '../../src/llm/model.ts';
import { frame } from '../support/frames.ts';
import { listen } from '../support/http.ts';
import { KEY, TOOL, asker, serverAt, wire } from './wire.ts';

const MARK = { type: 'ephemeral' };
const block = (index, start, ...deltas) => [
  { type: 'content_block_start', index, content_block: start },
  ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
];
const words = (index, text) => block(index, { type: 'text', text: '' }, { type: 'text_delta', text });
const call = (index, id, ...pieces) =>
  block(
    index,
    { type: 'tool_use', id, name: 'look', input: {} },
    ...pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  );
const thought = (index, thinking, signature) =>
  block(
    index,
    { type: 'thinking', thinking: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  );
const message = (blocks, stop_reason = 'end_turn', usage = { input_tokens: 10 }) => [
  { type: 'message_start', message: { usage } },
  ...blocks.flat(),
  { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 7 } },
  { type: 'message_stop' },
];
const FINE = message([words(0, 'Fine.')]);

/** `answer` gives events, or the words of a refusal. */
async function claude(answer, options = {}, env?) {
  const [requests, heads] = [[], []];
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') return response.end('{"data":[{"id":"claude-x","max_input_tokens":100000}]}');
    heads.push({ url: request.url, ...request.headers });
    const reply = answer(requests[requests.push(await json(request)) - 1], requests.length - 1);
    if (typeof reply !== 'string') return response.end(reply.map(frame).join(''));
    response
      .writeHead(400)
      .end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message: reply } }));
  });
  const address = `http://127.0.0.1:${await listen(server)}`;
  return { requests, heads, ...asker(new Model(serverAt(address, { api: 'anthropic' }, env), 'claude-x', options)) };
}

test('a reply streams, and goes back with its thinking in place and its results in one turn', async () => {
  const usage = { input_tokens: 5, cache_read_input_tokens: 100, cache_creation_input_tokens: 20 };
  const blocks = [
    thought(0, 'Hm.', 'sig'),
    words(1, 'Looking.'),
    call(2, 'a', '{"x"', ':1}'),
    block(3, { type: 'redacted_thinking', data: 'xx' }),
    call(4, 'b'),
  ];
  const { ask, after, seen, requests, heads } = await claude((_, number) =>
    number ? FINE : message(blocks, 'tool_use', usage),
  );
  const reply = await ask();
  expect(seen).toMatchObject({ text: 'Looking.', reasoning: 'Hm.' });
  expect(reply.usage).toEqual({ input: 125, cached: 100, written: 20, output: 7 });
  await ask({ messages: [...after(reply), { role: 'user', text: 'And?' }] });

  expect(heads[0]).toMatchObject({ url: '/v1/messages', 'x-api-key': KEY, 'anthropic-version': '2023-06-01' });
  expect(requests[1]).toEqual({
    model: 'claude-x',
    stream: true,
    max_tokens: 20_000,
    cache_control: MARK,
    tools: [{ name: 'look', description: 'Look.', input_schema: { type: 'object', properties: {} } }],
    system: [{ type: 'text', text: 'Be brief.', cache_control: MARK }],
    messages: [
      ...requests[0].messages,
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'Hm.', signature: 'sig' },
          { type: 'text', text: 'Looking.' },
          { type: 'tool_use', id: 'a', name: 'look', input: { x: 1 } },
          { type: 'redacted_thinking', data: 'xx' },
          { type: 'tool_use', id: 'b', name: 'look', input: {} },
        ],
      },
      {
        role: 'user',
        content: [
          ...['a', 'b'].map((id) => ({ type: 'tool_result', tool_use_id: id, content: 'Seen.' })),
          { type: 'text', text: 'And?' },
        ],
      },
    ],
  });
});

test('with no key, none is sent', async () => {
  const { ask, heads } = await claude(() => FINE, {}, {});
  await ask();
  expect(Object.keys(heads[0]).filter((name) => /key|authorization/.test(name))).toEqual([]);
});

test.each([
  ['refusal', 'refusal'],
  ['pause_turn', 'length'],
  ['model_context_window_exceeded', 'length'],
])('a message that ends in %s was stopped by %s', async (stop, stoppedBy) => {
  const { ask } = await claude(() => message([], stop));
  expect(await ask()).toMatchObject({ stoppedBy });
});

test.each([
  ['high', 32_000],
  ['xhigh', 64_000],
  ['max', 64_000],
])('at the effort %s, a reply may have %i tokens', async (effort, cap) => {
  const { ask, requests } = await claude(() => FINE, { effort, window: 1_000_000 });
  await ask();
  expect(requests[0].max_tokens).toBe(cap);
});

test('a request for a summary sends no tool_choice to Claude, which would drop its cache', async () => {
  const prompt = () => ({
    system: '',
    messages: [{ role: 'user', text: 'Sum up.' }],
    tools: [TOOL],
    forbidsCalls: true,
  });
  const direct = await claude(() => FINE);
  const [routed, other] = [await wire([], {}, 'anthropic/claude-x'), await wire([])];
  for (const { ask } of [direct, routed, other]) await ask({ prompt });
  const sent = [direct, routed.server, other.server].map(({ requests }) => requests[0].tool_choice);
  expect(sent).toEqual([undefined, undefined, 'none']);
});

test('a key that needs a workspace is told where to name one, and it is sent', async () => {
  const without = await claude(
    () => 'anthropic-workspace-id is required when authenticating with an identity-linked API key',
  );
  await expect(without.ask()).rejects.toThrow('ANTHROPIC_WORKSPACE_ID');
  const { ask, heads } = await claude(() => FINE, {}, { OPENAI_API_KEY: KEY, ANTHROPIC_WORKSPACE_ID: 'wrkspc_1' });
  await ask();
  expect([without.heads[0], heads[0]].map((head) => head['anthropic-workspace-id'])).toEqual([undefined, 'wrkspc_1']);
});

test('a call that the cap cut off is not made whole', async () => {
  const { ask } = await claude(() => message([call(0, 'a')], 'max_tokens'));
  expect(await ask()).toMatchObject({ stoppedBy: 'length', calls: [{ arguments: '' }] });
});

test.each([
  ['an overload', [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }]],
  ['a stream with no end', FINE.slice(0, -1)],
])('%s is tried again', async (_what, failure) => {
  const { ask, requests } = await claude((_, number) => (number ? FINE : failure));
  expect([(await ask({ wait() {} })).text, requests.length]).toEqual(['Fine.', 2]);
});

test("another server's ids are made to fit", async () => {
  const { ask, after, requests } = await claude(() => FINE);
  await ask({ messages: after({ text: ' ', calls: [{ id: 'functions.look:0', name: 'look', arguments: '{}' }] }) });
  const [, { content: calls }, { content: results }] = requests[0].messages;
  expect(calls).toMatchObject([{ id: results[0].tool_use_id }]);
  expect(calls[0].id).toMatch(/^\w+$/);
});

describe('thinking', () => {
  test('is adaptive, then has a budget, then is given up', async () => {
    const { ask, requests } = await claude(
      ({ thinking }) => (thinking ? 'thinking: not supported on this model' : FINE),
      { effort: 'high' },
    );
    await ask();
    expect(requests.map(({ thinking, output_config }) => [thinking, output_config])).toEqual([
      [{ type: 'adaptive', display: 'summarized' }, { effort: 'high' }],
      [{ type: 'enabled', budget_tokens: 10_000 }, undefined],
      [undefined, undefined],
    ]);
  });

  test('whose signature no longer holds is left out, and later thinking is not', async () => {
    const { ask, after, requests } = await claude((request, number) =>
      JSON.stringify(request).includes('sig-0')
        ? 'messages.1.content.0: Invalid `signature` in `thinking` block'
        : message([thought(0, 'Hm.', `sig-${number}`), call(1, `c${number}`)]),
    );
    const first = after(await ask());
    await ask({ messages: [...first, ...after(await ask({ messages: first }))] });
    expect(requests.map((request) => JSON.stringify(request).match(/sig-\d/g))).toEqual([
      null,
      ['sig-0'],
      null,
      ['sig-2'],
    ]);
  });
});

describe('the mark goes on the newest message', () => {
  const marked = ({ messages, cache_control }) => [cache_control, messages.at(-1).content.at(-1).cache_control];

  test("if the request's own is refused, and nowhere if that is too", async () => {
    const { ask, requests } = await claude((request) =>
      JSON.stringify(request).includes('cache_control') ? 'cache_control: Extra inputs are not permitted' : FINE,
    );
    await ask();
    expect(requests.map(marked)).toEqual([
      [MARK, undefined],
      [undefined, MARK],
      [undefined, undefined],
    ]);
  });

  test('if the counts show that it was ignored', async () => {
    const { ask, requests } = await claude(() => message([words(0, 'Fine.')], 'end_turn', { input_tokens: 9000 }));
    await ask();
    await ask();
    expect(marked(requests[1])).toEqual([undefined, MARK]);
  });
});

test.each([
  [undefined, 'anthropic', 'https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY'],
  ['https://api.anthropic.com', 'auto', 'https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY'],
  ['https://a.test/anthropic/v1/messages', 'anthropic', 'https://a.test/anthropic/v1', 'OPENAI_API_KEY'],
])('%s with api %s is %s, with the key in %s', (url, api, address, keyName) => {
  const env = { OPENAI_API_KEY: 'one', ANTHROPIC_API_KEY: 'two' };
  expect(serverAt(url, { api }, env)).toMatchObject({ api: 'anthropic', address, keyName });
});
