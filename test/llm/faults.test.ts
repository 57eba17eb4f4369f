import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { exchange } from '../../src/llm/exchange.ts';
import { ModelError, httpError } from '../../src/llm/errors.ts';
import { Model, Overflow } from '../../src/llm/model.ts';
import { nextTry } from '../../src/llm/retry.ts';
import { vacatedPort } from '../support/http.ts';
import { refuse, say } from '../support/model.ts';
import { KEY, asker, serverAt, wire } from './wire.ts';
import { DONE, body, delta, events, finish, fragment, frame } from '../support/frames.ts';

vi.mock('node:timers/promises', async (original) => {
  const timers = await original();
  return {
    ...timers,
    setTimeout: vi.fn((ms, value, options) => timers.setTimeout(ms > 60_000 ? ms : 0, value, options)),
  };
});

const faultOf = (status: number, content, headers = {}) => httpError(status, content, new Headers(headers));
const error = (message: string, more = {}) => ({ error: { message, ...more } });
const half = frame(delta({ content: 'Half' })) + frame(fragment({ index: 0, id: 'a', name: 'look', args: '{}' }));

describe('an error is known by its kind', () => {
  test.each([
    [400, error('The maximum context length is 8192 tokens, and you sent 9000.'), 8192],
    [400, error('Too much.', { code: 'context_length_exceeded' }), undefined],
    [400, error('no room', { type: 'exceed_context_size_error', n_ctx: 4096 }), 4096],
    [400, error('prompt is too long: 210000 tokens > 200000 maximum'), 200_000],
    [400, error('All your messages together are too long'), undefined],
    [400, [error('The input token count (1200000) exceeds the maximum number of tokens allowed')], undefined],
    [
      400,
      { object: 'error', message: 'Prompt has 40000 tokens, too large for a model with 32768 maximum context length' },
      undefined,
    ],
    [400, { error: 'This model has a maximum prompt length of 131072' }, 131_072],
    [400, error('Provider returned error', { metadata: { raw: 'Input is too long for requested model.' } }), undefined],
    [413, '<html><title>413 Request Entity Too Large</title></html>', undefined],
    [429, error('Request too large on tokens per min: Limit 30000', { code: 'rate_limit_exceeded' }), undefined],
    [400, { message: 'Please reduce the length of the messages. Current length is 9000 while limit is 8192' }, 8192],
    [400, error('The prompt is too long: 40000, model maximum context length: 32767'), 32_767],
    [400, error("The input (9000 tokens) is longer than the model's context length (8192 tokens)."), 8192],
    [400, [error('The input token count (9000) exceeds the maximum number of tokens allowed (8192).')], 8192],
    [400, error('Input of 9000 is over the maximum allowed input length'), undefined],
    [400, { message: 'too many tokens: the prompt cannot hold them' }, undefined],
    [400, error('Token limit exceeded'), undefined],
    [400, error('Prompt exceeds max length'), undefined],
    [422, { error: '`inputs` must have less than 4096 tokens' }, undefined],
    [500, error('Context size has been exceeded.'), undefined],
    [400, error('Input tokens exceed the configured limit of 272000 tokens.'), 272_000],
  ])('overflow: %i %j', (status, content, window) => {
    expect(faultOf(status, content)).toMatchObject({ kind: 'overflow', details: { window } });
  });

  test.each([
    [429, error('Too many tokens a minute: reduce the length of your prompts'), 'rate_limit'],
    [429, error('You exceeded your current quota', { code: 'insufficient_quota' }), 'quota'],
    [402, error('Pay up'), 'quota'],
    [400, [error('API key not valid. Please pass a valid API key.')], 'key'],
    [403, error('Forbidden'), 'key'],
    [404, error("model 'qwen9' not found"), 'model'],
    [404, '404 page not found', 'address'],
    [502, '<html><h1>Bad Gateway</h1></html>', 'unavailable'],
    [529, error('Overloaded'), 'unavailable'],
    [400, error('Bad call', { failed_generation: 'the rate limit and the context window' }), 'refused'],
  ])('%i %j is %s', (status, content, kind) => {
    expect(faultOf(status, content).kind).toBe(kind);
  });
});

test.each([
  ['nested', JSON.stringify(error('No thanks.'))],
  ['flat', '{"message":"No thanks."}'],
  ['a string', '{"error":"No thanks."}'],
  ['a list', JSON.stringify([error('No thanks.')])],
  ['a list of details', '{"detail":[{"msg":"No thanks."}]}'],
  ['a page', '<html><head><title>No thanks.</title></head><body>proxy</body></html>'],
  ['text with escapes', 'No \x1b[31mthanks.'],
])('an error body that is %s is quoted in plain words', async (_shape, text) => {
  const { ask } = await wire([{ raw: (response) => response.writeHead(400).end(text) }]);
  await expect(ask()).rejects.toThrow('(HTTP 400: No thanks). Try again');
});

describe('is tried again, with no text or call repeated', () => {
  test.each([
    ['a rate limit', refuse(429, error('Slow down'))],
    ['a 500', refuse(500, error('Oops'))],
    ['a reset before the headers', { raw: (response) => response.destroy() }],
    ['a reset in the stream', { raw: (response) => response.write(half, () => response.destroy()) }],
    ['a stream with no end', body(half)],
    ['a stream that ends inside an event', body(`${half}data: {"choi`)],
    ['a garbled event', body(`${half}data: {"choi\n\n${frame(DONE)}`)],
    ['an empty body', body('')],
    ['an overload in the stream', body(half + frame(error('Overloaded')))],
    ['a rate limit in the stream', body(half + frame(error('Slow down', { code: 429 })))],
  ])('%s', async (_what, failure) => {
    const { ask, seen } = await wire([failure, say('Whole.')]);
    expect(await ask()).toMatchObject({ text: 'Whole.', calls: [] });
    expect(seen).toMatchObject({ text: 'Whole.', retries: [{ attempt: 2 }] });
  });

  test('a limited number of times, with longer and longer waits', async () => {
    vi.mocked(sleep).mockClear();
    const { ask, server } = await wire(() => refuse(503, error('Busy')));
    await expect(ask()).rejects.toThrow('(HTTP 503: Busy). Try again later');
    expect(server.requests).toHaveLength(5);
    expect(vi.mocked(sleep).mock.calls.map(([ms]) => Math.ceil(ms / 1000))).toEqual([1, 2, 4, 8]);
  });

  test('a server that answered before and is now down', async () => {
    const { ask, server, seen } = await wire([]);
    await ask();
    server.close();
    await expect(ask()).rejects.toThrow("can't be reached");
    expect(seen.retries).toHaveLength(4);
  });
});

describe('is reported at once', () => {
  test.each([
    [
      'a wrong key',
      refuse(401, error('Bad key sk-wire-01***89')),
      /refused the key in OPENAI_API_KEY \(HTTP 401: Bad key\)\. Put/,
    ],
    ['an error that quotes the key', refuse(400, error(`Odd header: Bearer ${KEY}`)), /Bearer \[key hidden\]/],
    ['a wait of a day', refuse(429, error('Daily limit'), { 'retry-after': '86400' }), /wait of 1d 0h/],
    ['an error event', body(`${half}event: error\ndata: {"message":"Bad call"}`), /Bad call/],
    ['an error event in plain text', body(`${half}event: error\ndata: Bad call\n\n`), /Bad call/],
    ['an error field', body(`${half}error: {"code":400,"message":"Bad slot"}\n\n`), /Bad slot/],
    ['an error after the finish', events(finish(), error('Late', { code: 400 }), DONE), /Late/],
    ['an error with HTTP 200', body(JSON.stringify(error('Unexpected endpoint'))), /Unexpected endpoint/],
    ['a web page', body('<!doctype html>\n<p>Sign in</p>'), /not answer as a model server.*ends in \/v1/],
    ['a redirect', refuse(308, {}, { location: 'https://moved.example/v1' }), /moved to https:\/\/moved.example/],
  ])('%s', async (_what, failure, sentence) => {
    const { ask, server } = await wire(() => failure);
    await expect(ask()).rejects.toThrow(sentence);
    expect(server.requests).toHaveLength(1);
  });

  test('an unknown model, with those that there are', async () => {
    const { server } = await wire(() => refuse(404, error('The model `test-modle` does not exist')));
    const { ask } = asker(new Model(serverAt(server.url), 'test-modle'));
    await expect(ask()).rejects.toThrow(/has no model "test-modle"\. Did you mean test-model\?.*--model/);
  });

  test('a server that is down, without the password in its address', async () => {
    const port = await vacatedPort();
    const { ask, seen } = asker(new Model(serverAt(`http://me:secret@127.0.0.1:${port}/v1`), 'any'));
    await expect(ask()).rejects.toThrow(
      `http://127.0.0.1:${port}/v1 can't be reached (ECONNREFUSED). Start the server`,
    );
    expect(seen.retries).toEqual([]);
  });

  test('an overflow, as one', async () => {
    const { ask } = await wire([events(error('Too long', { n_ctx: 4096, type: 'exceed_context_size_error' }))]);
    await expect(ask()).rejects.toSatisfy((thrown) => thrown instanceof Overflow && thrown.window === 4096);
  });
});

test.each([
  [{ 'retry-after': '7' }, '', 7000],
  [{ 'retry-after': '7', 'retry-after-ms': '6500' }, '', 6500],
  [{ 'retry-after': new Date(0).toUTCString() }, '', 100],
  [{}, 'Please try again in 1m2.5s.', 62_500],
  [{}, 'Please try again in 350ms.', 350],
  [{ 'retry-after': '181' }, '', undefined],
])('a rate limit with %j and %j is waited out for %s ms', (headers, message, waitMs) => {
  expect(nextTry(faultOf(429, error(message), headers), 1)?.waitMs).toBe(waitMs);
});

test('an interrupt ends the countdown', async () => {
  const { ask, server } = await wire([refuse(429, error('Later'), { 'retry-after': '170' })]);
  const controller = new AbortController();
  await expect(
    ask({ signal: controller.signal, onRetry: () => setImmediate(() => controller.abort()) }),
  ).rejects.toThrow(/abort/);
  expect(server.requests).toHaveLength(1);
});

describe('silence', () => {
  async function tryOnce(raw, silenceMs: number) {
    const { server } = await wire([{ raw }]);
    const request = { model: 'm', system: '', messages: [], tools: [], quirks: new Set(), origin: '' };
    const { signal } = new AbortController();
    return exchange(serverAt(server.url), {
      request: { ...request, api: 'chat', imageData: new Map() },
      silenceMs,
      signal,
      onDelta() {},
    });
  }

  test.each([
    ['before the headers', () => {}],
    ['in the stream', (response) => response.write(half)],
  ])('%s is a stall, which is tried again', async (_when, raw) => {
    const fault = await tryOnce(raw, 100).catch((thrown) => thrown);
    expect([fault instanceof ModelError, fault.kind, nextTry(fault, 1)?.tries]).toEqual([true, 'stalled', 2]);
  });

  test('of ten minutes is allowed to a local model', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    try {
      const { ask, seen } = await wire(() => {
        vi.advanceTimersByTime(10 * 60_000 + 1000);
        return say('At last.');
      });
      expect([(await ask()).text, seen.retries]).toEqual(['At last.', []]);
    } finally {
      vi.useRealTimers();
    }
  });
});
