// Each provider's own faults and wishes, as its docs or its tracker give them.
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { httpError } from '../../src/llm/errors.ts';
import { Model } from '../../src/llm/model.ts';
import { DONE, delta, events, finish } from '../support/frames.ts';
import { listen } from '../support/http.ts';
import { refuse, say } from '../support/model.ts';
import { serverAt, wire } from './wire.ts';

const error = (message, more = {}) => ({ error: { message, ...more } });
const calledWith = (id) => ({ text: '', calls: [{ id, name: 'look', arguments: '{}' }] });
const answered = (text) =>
  events({ type: 'response.completed', response: { output: [{ type: 'message', content: [{ text }] }] } });

test.each([
  ["OpenAI's server_error", events(error('Sorry.', { type: 'server_error' }))],
  ["OpenRouter's 502", events({ ...error('Provider disconnected', { code: 502 }), ...finish('error') })],
  ["OpenRouter's 402 with a wait", refuse(402, error('In flight'), { 'retry-after': '1' })],
  ["Groq's tool_use_failed", events(error('Failed to call a function', { code: 'tool_use_failed', status_code: 400 }))],
  ['the same before the stream', refuse(400, error('Failed to call a function', { code: 'tool_use_failed' }))],
  ["Gemini's malformed call", events(finish('function_call_filter: MALFORMED_FUNCTION_CALL'), DONE)],
  [
    'the same behind a router',
    events({ choices: [{ finish_reason: 'stop', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }] }),
  ],
  ['an error as the finish', events(finish('error'), DONE)],
  ["Z.ai's network_error", events(finish('network_error'), DONE)],
])('%s is tried again', async (_what, failure) => {
  const { ask } = await wire([failure, say('Through.')]);
  expect((await ask({ async wait() {} })).text).toBe('Through.');
});

test.each([
  [500, error('no user query found in messages'), { kind: 'overflow' }],
  [400, error('You have reached your specified API usage limits.'), { kind: 'quota' }],
  [429, [error('Quota', { details: [{ retryDelay: '34s' }] })], { kind: 'rate_limit', details: { waitMs: 34_000 } }],
])('HTTP %i with %j is %j', (status, body, fault) => {
  expect(httpError(status, body, new Map())).toMatchObject(fault);
});

test('a limit that says only when it resets is waited for until then', () => {
  const headers = new Map([['x-ratelimit-reset', `${Date.now() + 3_600_000}`]]);
  expect(httpError(429, error('Daily limit'), headers).details.waitMs / 60_000).toBeCloseTo(60, 0);
});

test.each([
  ['auto', 'Through.'],
  ['chat', 'use /v1/responses'],
])('with api %s, a model that takes tools only on Responses gives %j', async (api, said) => {
  const words = 'Function tools are not supported for it in /v1/chat/completions. To use them, use /v1/responses.';
  const { ask } = await wire(({ input }) => (input ? answered('Through.') : refuse(400, error(words))), { api });
  expect(await ask().then(({ text }) => text, String)).toContain(said);
});

test.each([
  ['gpt-5', 'chat', 'key'],
  ['qwen3', 'responses', 'key'],
  ['qwen3', 'chat', undefined],
])('%s on %s has the cache key %s, until it is refused', async (name, api, key) => {
  const script = ({ prompt_cache_key: sent, input }) =>
    sent ? refuse(400, error('Unknown field prompt_cache_key')) : input ? answered('Fine.') : say('Fine.');
  const { ask, server } = await wire(script, { api }, name);
  expect([(await ask({ cacheKey: 'key' })).text, server.requests[0].prompt_cache_key]).toEqual(['Fine.', key]);
});

test('Claude on chat completions is asked to cache, on its newest messages if need be', async () => {
  const script = (request) => (request.cache_control ? refuse(400, error('Unknown cache_control')) : say('Fine.'));
  const { ask, after, server } = await wire(script, {}, 'anthropic/claude-x');
  await ask({ messages: after(calledWith('a')) });
  const marked = ({ messages }) => messages.filter(({ content }) => content[0]?.cache_control).map(({ role }) => role);
  expect(server.requests.map(marked)).toEqual([['system'], ['system', 'user', 'tool']]);
});

test.each([
  [
    'DeepSeek',
    'The `reasoning_content` in the thinking mode must be passed back',
    (reply) => 'reasoning_content' in reply,
  ],
  [
    'Gemini',
    'Function call is missing a thought_signature',
    (reply) => !reply.tool_calls || reply.tool_calls[0].extra_content,
  ],
  [
    'OpenAI',
    "Invalid 'messages[2].tool_calls[0].id': string too long.",
    (reply) => !(reply.tool_calls?.[0].id.length > 40),
  ],
])("%s takes another model's calls, and a message after their results", async (_name, complaint, isFine) => {
  const { ask, after, server } = await wire(({ messages }) =>
    messages.filter(({ role }) => role === 'assistant').every(isFine) ? say('Fine.') : refuse(400, error(complaint)),
  );
  await ask({ messages: [...after(calledWith('x'.repeat(50))), { role: 'user', text: 'And?' }] });
  expect([server.requests.length, server.faults]).toEqual([2, []]);
});

test("Mistral's thinking goes back as it came", async () => {
  const thinking = (text) => ({ type: 'thinking', thinking: [{ type: 'text', text }] });
  const { ask, after, server } = await wire([
    events(
      delta({ content: [thinking('One, ')] }),
      delta({ content: [thinking('two.')] }),
      delta({ content: 'Hi.' }, 'stop'),
    ),
  ]);
  await ask({ messages: after(await ask()) });
  expect(server.requests[1].messages[2]).toEqual({
    role: 'assistant',
    content: [thinking('One, two.'), { type: 'text', text: 'Hi.' }],
  });
});

test("Ollama's window is known once it has loaded the model", async () => {
  const loaded = [];
  const list = { data: [{ id: 'qwen3:latest', owned_by: 'library' }] };
  const ollama = createServer(({ url }, response) =>
    response.end(JSON.stringify(url === '/api/ps' ? { models: loaded } : list)),
  );
  const model = new Model(serverAt(`http://127.0.0.1:${await listen(ollama)}/v1`), 'qwen3');
  expect(await model.window()).toBeUndefined();
  loaded.push({ name: 'other', context_length: 2048 }, { name: 'qwen3:latest', context_length: 4096 });
  expect(await model.window()).toBe(4096);
});
