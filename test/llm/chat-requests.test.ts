import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { Model } from '../../src/llm/model.ts';
import { leanSchema } from '../../src/llm/schema.ts';
import { refuse, say } from '../support/model.ts';
import { asker, serverAt, wire } from './wire.ts';
import { delta, events, finish, fragment } from '../support/frames.ts';

const call = (more = {}) => fragment({ index: 0, id: 'call_1', name: 'look', args: '{}', ...more });
const CALLED = { text: '', calls: [{ id: 'call_1', name: 'look', arguments: '{}' }], providerData: undefined };

test('a request holds nothing optional, and reasoning_effort only when it is set', async () => {
  const { ask, server } = await wire([]);
  await ask();
  await asker(new Model(serverAt(server.url), 'test-model', { effort: 'low' })).ask();
  expect(Object.keys(server.requests[0])).toEqual(['model', 'stream', 'stream_options', 'tools', 'messages']);
  expect(server.requests[0].messages.map(({ role }) => role)).toEqual(['system', 'user']);
  expect(server.requests[1].reasoning_effort).toBe('low');
});

test("a user's message never follows a result directly, and an empty reply is left out", async () => {
  const { ask, after, server } = await wire([]);
  await ask({
    messages: [...after(CALLED), { role: 'assistant', text: '', calls: [] }, { role: 'user', text: 'Stop.' }],
  });
  expect(server.requests[0].messages.slice(3)).toMatchObject([
    { role: 'tool' },
    { role: 'assistant', content: expect.stringMatching(/\w/) },
    { role: 'user', content: 'Stop.' },
  ]);
});

describe('reasoning is shown once, and goes back', () => {
  const detail = (fields) =>
    delta({ reasoning: fields.text, reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  const sealed = { type: 'reasoning.encrypted', data: 'c2VhbGVk', index: 0 };
  const signature = { google: { thought_signature: 'c2ln' } };
  const plain = (name) => [delta({ [name]: 'H' }), delta({ [name]: 'm.' }), call()];

  test.each([
    ['as reasoning', plain('reasoning'), { reasoning: 'Hm.' }],
    ['as reasoning_content', plain('reasoning_content'), { reasoning_content: 'Hm.' }],
    [
      'as whole blocks of reasoning_details',
      [
        detail({ text: 'H' }),
        detail({ text: 'm.' }),
        detail({ signature: 's' }),
        delta({ reasoning_details: [sealed] }),
        call(),
      ],
      {
        reasoning: 'Hm.',
        reasoning_details: [{ type: 'reasoning.text', index: 0, text: 'Hm.', signature: 's' }, sealed],
      },
    ],
    [
      'as a signature on the call',
      [delta({ reasoning: 'Hm.' }), call({ extra_content: signature })],
      { reasoning: 'Hm.', tool_calls: [expect.objectContaining({ id: 'call_1', extra_content: signature })] },
    ],
  ])('%s, to the same model only', async (_how, chunks, returned) => {
    const { ask, after, server, seen } = await wire([events(...chunks, finish())]);
    const messages = after(await ask());
    expect(seen.reasoning).toBe('Hm.');
    await ask({ messages });
    await asker(new Model(serverAt(server.url), 'another')).ask({ messages });

    const bare = {
      role: 'assistant',
      content: '',
      tool_calls: [{ id: 'call_1', type: 'function', function: expect.anything() }],
    };
    expect(server.requests.slice(1).map((request) => request.messages[2])).toEqual([{ ...bare, ...returned }, bare]);
  });
});

describe('a request is made to suit, once and for all, after the refusal', () => {
  const text = (request) => JSON.stringify(request);
  test.each([
    [400, 'tiny:1b does not support tools', (request) => /"tools"|tool_call/.test(text(request))],
    [404, 'No endpoints found that support tool use.', (request) => request.tools],
    [500, 'tools param requires --jinja flag', (request) => request.tools],
    [400, '"auto" tool choice requires --enable-auto-tool-choice', (request) => request.tools],
    [400, '`tool calling` is not supported with this model', (request) => request.tools],
    [400, "The parameter 'tools' is not supported with this model.", (request) => request.tools],
    [400, 'Function calling is not enabled for models/tiny', (request) => request.tools],
    [400, 'Tool use has not been enabled', (request) => request.tools],
    [400, 'tiny is not supported for JSON mode/function calling', (request) => request.tools],
    [400, 'Unrecognized request argument supplied: tools', (request) => request.tools],
    [500, 'Unsupported param: tools', (request) => request.tools],
    [422, 'Extra inputs are not permitted: stream_options', (request) => request.stream_options],
    [400, "'messages.2': property 'reasoning' is unsupported", (request) => request.messages[2].reasoning],
    [400, 'Missing `reasoning_content` field at index 2', (request) => !('reasoning_content' in request.messages[2])],
    [400, 'messages: text content blocks must be non-empty', (request) => request.messages[2].content === ''],
    [500, 'Conversation roles must alternate', (request) => request.messages[1].role === 'user'],
    [
      400,
      'Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.',
      (request) => /call_1/.test(text(request)),
    ],
  ])('%i %s', async (status, message, offends) => {
    const { ask, after, server, seen } = await wire((request) =>
      offends(request) ? refuse(status, { message }) : say('Fine.'),
    );
    const messages = after({ ...CALLED, providerData: { reasoning: 'Hm.' } });
    expect([(await ask({ messages })).text, (await ask({ messages })).text]).toEqual(['Fine.', 'Fine.']);
    expect([server.requests.length, server.faults, seen.retries]).toEqual([3, [], []]);
  });

  test('and a refusal that comes again is reported', async () => {
    const { ask, server } = await wire(() => refuse(400, { error: 'no stream_options here' }));
    await expect(ask()).rejects.toThrow('no stream_options here');
    expect(server.requests).toHaveLength(2);
  });

  test.each([
    'This model does not support tool choice "none"',
    "Unsupported parameter: 'tools[0].function.strict'",
    'Function tools with reasoning_effort are not supported here',
  ])('but tools are not given up for: %s', async (message) => {
    const { ask, model } = await wire(() => refuse(400, { message }));
    await expect(ask()).rejects.toThrow(message);
    expect(model.hasTools).toBe(true);
  });

  test('for several agents at once, with one notice', async () => {
    const { server } = await wire((request) =>
      request.tools ? refuse(400, { error: 'does not support tools' }) : say('Fine.'),
    );
    let notices = 0;
    const { ask } = asker(new Model(serverAt(server.url), 'test-model', { onLoss: () => notices++ }));
    const replies = await Promise.all(Array.from({ length: 8 }, () => ask()));
    expect([new Set(replies.map((reply) => reply.text)), notices]).toEqual([new Set(['Fine.']), 1]);
  });
});

test("a tool's schema keeps only what a model needs, and an argument may be named like a keyword", () => {
  const schema = z.strictObject({ pattern: z.string().min(1).regex(/x/), limit: z.int().positive().optional() });
  expect(leanSchema(schema)).toEqual({
    type: 'object',
    properties: { pattern: { type: 'string' }, limit: { type: 'integer' } },
    required: ['pattern'],
  });
});
