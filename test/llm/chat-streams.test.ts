import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ChatReader } from '../../src/llm/chat/reader.ts';
import { EventStream } from '../../src/llm/events.ts';
import { replyTo, wire } from './wire.ts';
import { DONE, body, delta, events, finish, fragment, frame } from '../support/frames.ts';

const [A, B] = ['{"at":"a"}', '{"at":"b"}'];

function read(...chunks) {
  const reader = new ChatReader(() => {});
  for (const chunk of chunks) reader.take(chunk);
  return reader.reply();
}
const callsIn = (fragments, reason = 'tool_calls') =>
  read(...fragments.map(fragment), finish(reason)).calls.map((call) => `${call.name} ${call.arguments}`);

describe('two calls are told apart', () => {
  const halves = (head, tail, text) => [
    { name: 'look', ...head, args: text.slice(0, 4) },
    { ...tail, args: text.slice(4) },
  ];
  const pair = (heads, tails) => [...halves(heads[0], tails[0], A), ...halves(heads[1], tails[1], B)];
  const [x, y] = [{ id: 'x' }, { id: 'y' }];
  const at = (index, more = {}) => ({ index, ...more });
  const named = { name: 'look' };

  test.each([
    ['by the book', pair([at(0, x), at(1, y)], [at(0), at(1)])],
    ['with no index', pair([x, y], [{}, {}])],
    ['with a null index', pair([at(null, x), at(null, y)], [at(null), at(null)])],
    ['with index always 0', pair([at(0, x), at(0, y)], [at(0), at(0)])],
    ['with an index that starts at 1', pair([at(1, x), at(2, y)], [at(1), at(2)])],
    ['with an index that counts fragments', pair([at(0, x), at(2, y)], [at(1), at(3)])],
    ['with empty ids and names later', pair([at(0, x), at(1, y)], [at(0, { id: '', name: '' }), at(1, { id: '' })])],
    ['with no ids', pair([at(0), at(1)], [at(0), at(1)])],
    ['with neither id nor index', pair([{}, {}], [{}, {}])],
    ['with no ids and index always 0', pair([at(0), at(0)], [at(0), at(0)])],
    ['with one id for both', pair([at(0, x), at(1, x)], [at(0, x), at(1, x)])],
    ['with a new id in each fragment', pair([at(0, x), at(1, y)], [at(0, { id: 'p' }), at(1, { id: 'q', ...named })])],
    ['with id and name repeated', pair([at(0, x), at(0, y)], [at(0, { ...x, ...named }), at(0, { ...y, ...named })])],
    ['interleaved', [0, 2, 1, 3].map((place) => pair([at(0, x), at(1, y)], [at(0), at(1)])[place])],
    ['interleaved, by id alone', [0, 2, 1, 3].map((place) => pair([x, y], [x, y])[place])],
  ])('%s', (_how, fragments) => {
    expect(callsIn(fragments)).toEqual([`look ${A}`, `look ${B}`]);
  });

  test('when neither has arguments', () => {
    expect(callsIn([at(0, { ...x, ...named }), at(0, { ...y, ...named })])).toEqual(['look {}', 'look {}']);
  });
});

describe('a call', () => {
  const call = (args, name = 'look') => ({ index: 0, id: 'x', name, args });
  test.each([
    ['null arguments', [call(null)], '{}'],
    ['empty arguments', [call('')], '{}'],
    ['the text null', [call('null')], '{}'],
    ['an object', [call({ at: 'a' })], A],
    ['JSON encoded twice', [call(JSON.stringify(A))], A],
    ['{} before its arguments', [call('{}'), { index: 0, args: A }], A],
    ['its arguments sent again', [call(A), call(A)], A],
    ['its name after its id', [call('', ''), { index: 0, name: 'look', args: A }], A],
    ['its name in halves', [call('', 'lo'), { index: 0, name: 'ok', args: A }], A],
    ['a nested object that opens a fragment', [call('{"at":'), call('{"b":1}'), call('}')], '{"at":{"b":1}}'],
  ])('may have %s', (_what, fragments, args) => {
    expect(callsIn(fragments)).toEqual([`look ${args}`]);
  });

  test.each(['{"at":"b', '{"at":"b"}', ''])('that is cut off at %j is unparsable, beside its whole sibling', (args) => {
    expect(callsIn([call(A), { index: 1, id: 'y', name: 'look', args }], 'length')).toEqual([`look ${A}`, 'look ']);
  });

  test('may come bare, in place of a list', () => {
    const { calls } = read(delta({ tool_calls: { index: 0, id: 'x', function: { name: 'look', arguments: A } } }));
    expect(calls).toEqual([{ id: 'x', name: 'look', arguments: A }]);
  });

  test('counts although the finish reason is stop', () => {
    expect(callsIn([call(A)], 'stop')).toHaveLength(1);
  });
});

describe('a whole reply', () => {
  const hi = delta({ content: 'Hi' });
  test.each([
    ['has no finish reason', events(hi, DONE)],
    ['has no end marker', events(hi, finish())],
    ['finishes twice', events(hi, finish(), finish(), DONE)],
    ['has chunks with no choices', events({ choices: [] }, { choices: null }, hi, {}, finish(), DONE)],
    ['has a choice with no delta', events(hi, { choices: [{ finish_reason: 'stop' }] })],
    ['has null for an error', events({ ...hi, error: null }, DONE)],
    ['sums up at its end', events(hi, { choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] })],
    ['has comments and keep-alives', body(`: waiting\n\ndata:\n\ndata: ping\n\n${frame(hi)}${frame(DONE)}`)],
    ['has CRLF, a BOM and no spaces', body(`\ufeffdata:${JSON.stringify(hi)}\r\n\r\ndata:[DONE]\r\n\r\n`)],
    ['has no blank lines', body(`data: ${JSON.stringify(hi)}\ndata: [DONE]`)],
    ['has an event over two lines', body(`data: {"choices":\ndata: [{"delta":{"content":"Hi"}}]}\n\n${frame(DONE)}`)],
    ['is not streamed', body(JSON.stringify({ choices: [{ message: { content: 'Hi' } }] }, null, 2))],
    ['keeps its connection open', { raw: (response) => response.write(frame(hi) + frame(DONE)) }],
  ])('%s', async (_how, reply) => {
    const { ask, seen } = await wire([reply]);
    expect([(await ask()).text, seen.text, seen.retries]).toEqual(['Hi', 'Hi', []]);
  });

  test('may be a list of parts', () => {
    const thought = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] };
    const reply = read(delta({ content: [thought] }), delta({ content: [{ type: 'text', text: 'Four.' }] }));
    expect(reply).toMatchObject({ text: 'Four.', reasoning: 'Hm.' });
  });

  test.each(['think', 'thought'])('is the same wherever it is split, with its <%s> block out of the text', (tag) => {
    const written = `\n<${tag}>run: rm x <b></${tag}>\n\nA <think> stays.`;
    const piecesOf = (text: string, cuts: number[]) =>
      [0, ...cuts.map((cut) => cut % text.length).toSorted((a, b) => a - b)].map((cut, n, all) =>
        text.slice(cut, all[n + 1]),
      );
    fc.assert(
      fc.property(fc.array(fc.nat(5000)), (cuts) => {
        const reader = new ChatReader(() => {});
        const stream = new EventStream((event) => reader.take(event));
        const sent = piecesOf(written, cuts).map((content) => frame(delta({ content })));
        piecesOf(sent.join(''), cuts).forEach(stream.write);
        expect(reader.reply()).toMatchObject({ text: 'A <think> stays.', reasoning: 'run: rm x <b>' });
      }),
    );
  });

  test('comes from chunks of any shape without a crash', () => {
    const any = fc.jsonValue({ maxDepth: 2 });
    const call = fc.record({ index: any, id: any, function: fc.oneof(any, fc.record({ name: any, arguments: any })) });
    const fields = fc.record({ content: any, reasoning: any, reasoning_details: any, tool_calls: fc.array(call) });
    fc.assert(
      fc.property(fc.array(fc.oneof(any, fields)), (deltas) => {
        const { text, calls } = read(...deltas.map((each) => delta(each)));
        for (const value of [text, ...calls.flatMap(Object.values)]) expect(value).toBeTypeOf('string');
      }),
    );
  });
});

describe('usage', () => {
  const usage = { prompt_tokens: 90, completion_tokens: 7 };
  test.each([
    ['last', [finish(), { choices: [], usage: { ...usage, prompt_tokens_details: { cached_tokens: 60 } } }], 60],
    ['first, and null after', [{ usage }, { ...finish(), usage: null }], 0],
    ['in every chunk', [{ usage: { ...usage, completion_tokens: 1 } }, { ...finish(), usage }], 0],
    ['and then zeros', [{ usage }, { usage: { prompt_tokens: 0, completion_tokens: 0 } }], 0],
    ['in the choice', [{ choices: [{ usage: { ...usage, prompt_cache_hit_tokens: 30 } }] }], 30],
    ["under the provider's name", [{ x_groq: { usage } }], 0],
    ['beside timings', [{ usage, timings: { cache_n: 80 } }], 80],
  ])('may come %s', (_where, chunks, cached) => {
    expect(read(...chunks).usage).toEqual({ input: 90, output: 7, cached });
  });

  test('may be absent', async () => {
    expect((await replyTo(events(finish()))).usage).toBeUndefined();
  });
});
