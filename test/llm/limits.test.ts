import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable, pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { fetchModels } from '../../src/llm/listing.ts';
import { Model } from '../../src/llm/model.ts';
import { asker, serverAt } from './wire.ts';

/** Answers every request with `start`, and then with pieces for as long as it is read. */
async function endless(piece: (count: number) => string, { start = '', status = 200, api = 'chat' } = {}) {
  const seen = { requests: 0, closed: 0 };
  function* body() {
    yield start;
    for (let count = 0; ;) yield Array.from({ length: 50 }, () => piece(count++)).join('');
  }
  const server = createServer((_, response) => {
    seen.requests++;
    pipeline(Readable.from(body()), response.writeHead(status), () => seen.closed++);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, server: serverAt(`http://127.0.0.1:${server.address().port}/v1`, { api }) };
}

const WORDS = 'again '.repeat(200);
const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (fields: object) => event({ choices: [{ delta: fields }] });
const call = (index: number, fields: object) => delta({ tool_calls: [{ index, id: `c${index}`, function: fields }] });
const item = (stage: string, fields: object) => event({ type: `response.output_item.${stage}`, item: fields });
const [LONG, MANY, IDLE] = ['2M characters', '1000 tool calls', '16 MB'];

test.each([
  ['chat', 'text', LONG, () => delta({ content: WORDS })],
  ['chat', 'blank space', LONG, () => delta({ content: ' '.repeat(1000) })],
  ['chat', 'reasoning', LONG, () => delta({ reasoning_content: WORDS })],
  ['chat', 'encrypted reasoning', LONG, () => delta({ reasoning_details: [{ type: 'x', data: WORDS }] })],
  ['chat', 'arguments', LONG, () => call(0, { name: 'look', arguments: WORDS })],
  ['chat', 'calls', MANY, (count) => call(count, { name: 'look', arguments: '{}' })],
  ['chat', 'empty events', IDLE, () => event({ id: WORDS, choices: [{ delta: {} }] })],
  ['chat', 'line', IDLE, () => WORDS],
  ['chat', 'event', IDLE, () => `data: ${WORDS}\n`],
  ['chat', 'comments', IDLE, () => `: ${WORDS}\n\n`],
  ['responses', 'page', IDLE, () => `<p>${WORDS}\n`],
  ['responses', 'text', LONG, () => event({ type: 'response.output_text.delta', delta: WORDS })],
  ['responses', 'reasoning', LONG, () => event({ type: 'response.reasoning_text.delta', delta: WORDS })],
  ['responses', 'arguments', LONG, () => event({ type: 'response.function_call_arguments.delta', delta: WORDS })],
  ['responses', 'items', LONG, () => item('done', { type: 'reasoning', encrypted_content: WORDS })],
  ['responses', 'opened calls', MANY, () => item('added', { type: 'function_call' })],
  ['responses', 'finished calls', MANY, () => item('done', { type: 'function_call' })],
])('%s: endless %s is stopped at %s, and not asked for again', async (api, _, limit, piece) => {
  const { server, seen } = await endless(piece, { api });
  await expect(asker(new Model(server, 'm')).ask()).rejects.toThrow(`passed the limit of ${limit}`);
  await expect.poll(() => seen).toEqual({ requests: 1, closed: 1 });
});

test.each(['chat', 'responses'])('%s: an endless error is reported by its start', async (api) => {
  const { server, seen } = await endless(() => WORDS, { api, status: 400, start: 'Bad input. ' });
  await expect(asker(new Model(server, 'm')).ask()).rejects.toThrow('HTTP 400: Bad input. again');
  await expect.poll(() => seen.closed).toBe(1);
});

test('an endless list of models is no list', async () => {
  const { server } = await endless(() => `{"id":"${WORDS}"},`, { start: '{"data":[' });
  await expect(fetchModels(server)).rejects.toThrow('no list of models');
});
