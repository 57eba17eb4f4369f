import { expect, test } from 'vitest';
import { Overflow } from '../../src/llm/model.ts';
import { refuse } from '../support/model.ts';
import { TOOL, serverAt, wire } from './wire.ts';
import { body, events } from '../support/frames.ts';

const responses = (script, reasoning_effort?: string) => wire(script, { api: 'responses', reasoning_effort });
const event = (type: string, fields = {}) => ({ type: `response.${type}`, ...fields });
const item = (fields) => event('output_item.done', { item: fields });
const words = (text: string, more = {}) => ({ type: 'message', content: [{ type: 'output_text', text }], ...more });
const call = (id: string, args: string) => ({ type: 'function_call', call_id: id, name: 'look', arguments: args });
const COMPLETED = event('completed', { response: {} });
const FINE = events(item(words('Fine.')), COMPLETED);

test.each([
  [undefined, 'auto', 'responses'],
  ['https://eu.api.openai.com/v1', 'auto', 'responses'],
  ['https://api.openai.com.example/v1', 'auto', 'chat'],
  [undefined, 'chat', 'chat'],
])('base_url %s with api %s speaks %s', (url, api, spoken) => {
  expect(serverAt(url, { api }).api).toBe(spoken);
});

test('a reply streams, and goes back with its encrypted reasoning and its phase, with nothing stored', async () => {
  const thought = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'c2VhbGVk' };
  const usage = { input_tokens: 50, output_tokens: 9, input_tokens_details: { cached_tokens: 20 } };
  const first = events(
    ...['One.', 'Two.'].flatMap((delta) => [
      event('reasoning_summary_part.added'),
      event('reasoning_summary_text.delta', { delta }),
    ]),
    item(thought),
    item({ type: 'reasoning', id: 'rs_2', summary: [] }),
    event('output_text.delta', { delta: 'Looking.' }),
    item(words('Looking.', { phase: 'commentary' })),
    item({ id: 'fc_1', ...call('call_1', '{}') }),
    event('completed', { response: { output: [], usage } }),
  );
  const { ask, after, seen, server } = await responses([first, FINE], 'high');
  const reply = await ask();
  expect(seen).toMatchObject({ text: 'Looking.', reasoning: 'One.\n\nTwo.' });
  expect(reply.usage).toEqual({ input: 50, output: 9, cached: 20 });

  await ask({ messages: after(reply) });
  expect(server.requests[1]).toEqual({
    model: 'test-model',
    stream: true,
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: { effort: 'high', summary: 'auto' },
    tools: [{ type: 'function', ...TOOL, strict: false }],
    instructions: 'Be brief.',
    input: [
      { role: 'user', content: 'Go.' },
      thought,
      words('Looking.', { role: 'assistant', phase: 'commentary' }),
      call('call_1', '{}'),
      { type: 'function_call_output', call_id: 'call_1', output: 'Seen.' },
    ],
  });
});

test.each([
  ['only in the last event', events(event('completed', { response: { output: [words('Fine.')] } }))],
  ['only as deltas', events(event('output_text.delta', { delta: 'Fine.' }), COMPLETED)],
  ['unstreamed', body(JSON.stringify({ object: 'response', error: null, output: [words('Fine.')] }))],
])('the text may come %s', async (_how, reply) => {
  expect((await (await responses([reply])).ask()).text).toBe('Fine.');
});

test('an incomplete response says so, and its last call stays unparsable', async () => {
  const incomplete = event('incomplete', { response: { incomplete_details: { reason: 'max_output_tokens' } } });
  const { ask } = await responses([events(item(call('a', '')), item(call('b', '')), incomplete)]);
  expect(await ask()).toMatchObject({ stoppedBy: 'length', calls: [{ arguments: '{}' }, { arguments: '' }] });
});

test.each([
  ['refusal', { output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }] }],
  ['filter', { status: 'incomplete', incomplete_details: { reason: 'content_filter' } }],
  ['length', { status: 'incomplete' }],
])('a response may be stopped by %s', async (stoppedBy, response) => {
  const { ask } = await responses([events(event('completed', { response }))]);
  expect(await ask()).toMatchObject({ stoppedBy });
});

test('a stream with no last event is tried again, and its call is not kept', async () => {
  const { ask } = await responses([events(item(call('a', '{}'))), FINE]);
  expect(await ask()).toMatchObject({ text: 'Fine.', calls: [] });
});

test('failures inside the stream are told apart', async () => {
  const { ask } = await responses([
    events(event('failed', { response: { error: { code: 'context_length_exceeded', message: 'Too much.' } } })),
    events({ type: 'error', code: 'invalid_prompt', message: 'Not that.' }),
    events({ type: 'error', code: 'rate_limit_exceeded', message: 'Please try again in 20ms.' }),
    FINE,
  ]);
  await expect(ask()).rejects.toBeInstanceOf(Overflow);
  await expect(ask()).rejects.toThrow('Not that');
  expect((await ask()).text).toBe('Fine.');
});

test('with no effort set, no reasoning is asked for', async () => {
  const { ask, server } = await responses([FINE]);
  await ask();
  expect(server.requests[0]).not.toHaveProperty('reasoning');
});

test('encrypted reasoning and summaries are given up where they are refused', async () => {
  const { ask, server } = await responses(({ include, reasoning }) => {
    if (include) return refuse(400, { error: { message: 'Encrypted content is not supported with this model.' } });
    return reasoning.summary ? refuse(400, { error: { message: 'Verify first.', param: 'reasoning.summary' } }) : FINE;
  }, 'low');
  expect((await ask()).text).toBe('Fine.');
  expect(server.requests[2].reasoning).toEqual({ effort: 'low' });
});
