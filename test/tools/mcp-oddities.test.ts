import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { portableSchema } from '../../src/mcp/schema.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { refuse, say, use, type Script } from '../support/model.ts';
import { site } from '../support/site.ts';

const tool = (name: string, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });
const text = (words: string) => ({ content: [{ type: 'text', text: words }] });
const offered = (request): string[] => request.tools.map((it) => it.function.name);

/** An MCP server over HTTP, whose behaviour a test changes through `server`. */
async function withServer(given: object, script: Script, settings = {}) {
  const server = {
    tools: [tool('look')] as unknown[],
    instructions: undefined,
    answer: (params, _notify): object => text(`Called ${params.name} ${JSON.stringify(params.arguments)}`),
    expiry: 404,
    sessions: new Set<unknown>(),
    agents: new Set<unknown>(),
    ...given,
  };
  const { url, requests } = await site((response) => {
    const request = requests.at(-1)!;
    server.agents.add(request.headers['user-agent']);
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(request.body);
    const session = method === 'initialize' ? crypto.randomUUID() : request.headers['mcp-session-id'];
    if (method === 'initialize') server.sessions.add(session);
    if (!server.sessions.has(session)) return response.writeHead(server.expiry).end('No valid session ID');
    if (id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'text/event-stream', 'mcp-session-id': session });
    const send = (message) => response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
    const { tools, instructions } = server;
    const greeting = { ...params, instructions, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } };
    const results = { initialize: greeting, 'tools/list': { tools } };
    send({ id, result: method === 'tools/call' ? server.answer(params, send) : (results[method] ?? {}) });
    return response.end();
  });
  const wilk = await conversation({ script, settings: { ...UNASKED, mcp_servers: { s: { url } }, ...settings } });
  return { ...wilk, server };
}

describe('a schema', () => {
  const [string, number] = [{ type: 'string' }, { type: 'number' }];
  const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });

  test.each([
    ['an array without items', object({ a: { type: 'array' } }), object({ a: { type: 'array', items: {} } })],
    [
      'a tuple',
      object({ a: { type: ['array', 'null'], items: [string, number] } }),
      object({ a: { type: ['array', 'null'], items: { anyOf: [string, number] } } }),
    ],
    [
      'alternatives at the top',
      { oneOf: [object({ a: string }, { required: ['a'] }), object({ a: number, b: string })], not: {} },
      object({ a: { anyOf: [string, number] }, b: string }),
    ],
    [
      'parts at the top',
      { allOf: [object({ a: string }, { required: ['a', 'gone'] })] },
      object({ a: string }, { required: ['a'] }),
    ],
    [
      'references, one broken and one to itself',
      { $ref: '#/$defs/N', $defs: { N: object({ next: { $ref: '#/$defs/N' }, a: { $ref: '#/$defs/Gone' } }) } },
      object({ next: {}, a: {} }),
    ],
    [
      'keywords of other dialects',
      object({ a: { type: 'int', required: true, exclusiveMinimum: true, pattern: '(?=x)' }, b: 'string' }),
      object({ a: {}, b: {} }),
    ],
    ['nothing', undefined, object({})],
  ])('with %s is made portable', (_, given, wanted) => expect(portableSchema(given)).toEqual(wanted));

  test('is an object schema, whatever was sent', () => {
    const key = fc.constantFrom('type', 'properties', 'items', 'anyOf', 'allOf', '$ref', 'required', 'a');
    const values = [fc.constantFrom('array', 'object', '#/a', '#/properties/a', null, true, 1)];
    fc.assert(
      fc.property(fc.anything({ key, values }), (given) => {
        expect(Object.keys(portableSchema(given)).join()).toMatch(/^type,properties(,required)?$/);
      }),
    );
  });

  test('that is odd costs no other tool, and its own can be called', async () => {
    const odd = { name: 'odd', description: null, inputSchema: 'none', outputSchema: { $ref: '#/gone' } };
    const wilk = await withServer({ tools: [odd, { title: 'no name' }, tool('look')] }, [use('mcp__s__odd', {})]);
    await wilk.ask('go');
    expect(offered(wilk.model.requests[0]).slice(-2)).toEqual(['mcp__s__look', 'mcp__s__odd']);
    expect(wilk.model.results()).toEqual(['Called odd {}']);
  });

  test.each([
    ['by name', () => "Invalid schema for function 'mcp__s__odd': no.", ['mcp__s__look', 'mcp_more']],
    ['by place', (at) => `tools.${at}.custom.input_schema: JSON schema is invalid`, ['mcp__s__look', 'mcp_more']],
    ['without saying which', () => 'JSON schema conversion failed', ['mcp_more']],
  ])('that the model server refuses %s is looked up instead', async (_, complaint, left) => {
    const replies = [use('mcp_more', { tool: 'odd' }), use('mcp_more', { tool: 'mcp__s__odd', arguments: '{"a":1}' })];
    const wilk = await withServer({ tools: [tool('look'), tool('odd', { description: 'Odd.' })] }, (request) => {
      const at = offered(request).indexOf('mcp__s__odd');
      return at < 0 ? (replies.shift() ?? say('Done.')) : refuse(400, { error: { message: complaint(at) } });
    });
    expect((await wilk.ask('go')).reply).toBe('Done.');
    expect(offered(wilk.model.requests.at(-1)).filter((name) => name.startsWith('mcp'))).toEqual(left);
    expect(wilk.model.results()).toEqual([expect.stringMatching(/^mcp__s__odd: Odd.\nArg/), 'Called odd {"a":1}']);
    expect(wilk.notices).toHaveLength(1);
  });

  test('is not blamed for ever when the refusal has another cause', async () => {
    const wilk = await withServer({}, () => refuse(400, { error: { message: 'bad schema' } }));
    expect([(await wilk.ask('go')).status, wilk.model.requests.length]).toEqual(['failed', 2]);
  });
});

describe('too many tools', () => {
  const tools = Array.from({ length: 200 }, (_, index) =>
    tool(`t${index}`, { description: 'Some words. '.repeat(20) }),
  );

  test('stay within 128, and the rest are called with the usual question', async () => {
    const script = [use('mcp_more', { tool: 'mcp__s__t199', arguments: {} })];
    const wilk = await withServer({ tools }, script, { 'commands.confirm': true });
    await wilk.begin('go');
    expect((await wilk.answer('yes')).subject).toBe('s:t199 {}');
    await wilk.ended();
    expect(wilk.model.requests[0].tools).toHaveLength(128);
    expect(wilk.model.requests[0].tools.at(-1).function.description).toContain('mcp__s__t199');
    expect(wilk.model.requests[1].tools).toEqual(wilk.model.requests[0].tools);
    expect(wilk.model.results()).toEqual(['Called t199 {}']);
  });

  test('leave room in a small window', async () => {
    const wilk = await withServer({ tools }, [say('Hi.')], { context_window: 8000 });
    await wilk.ask('go');
    expect(JSON.stringify(wilk.model.requests[0]).length / 4).toBeLessThan(4000);
  });
});

test.each([404, 400])('a session that has expired, with HTTP %i, is started anew without a word', async (expiry) => {
  const wilk = await withServer({ expiry }, [say('Hi.'), use('mcp__s__look', {})]);
  await wilk.ask('one');
  wilk.server.sessions.clear();
  await wilk.ask('two');
  expect([wilk.model.results(), wilk.notices]).toEqual([['Called look {}'], []]);
});

test('tools that a call adds are offered in the next request', async () => {
  const wilk = await withServer({}, [use('mcp__s__look', {})]);
  wilk.server.answer = (_, notify) => {
    wilk.server.tools = [tool('later')];
    notify({ method: 'notifications/tools/list_changed' });
    return text('Loaded.');
  };
  await wilk.ask('go');
  expect(wilk.model.requests.map((request) => offered(request).at(-1))).toEqual(['mcp__s__look', 'mcp__s__later']);
});

test.each([
  [{ ...text('Found 1.'), structuredContent: { ids: [42] } }, 'Found 1.\n{"ids":[42]}'],
  [{ ...text('{ "ids": [42] }'), structuredContent: { ids: [42] } }, '{ "ids": [42] }'],
  [{ ...text('yes'), structuredContent: { result: 'yes' } }, 'yes'],
  [{ content: [{ type: 'table', rows: 1 }] }, '{"type":"table","rows":1}'],
])('the result %j reaches the model whole, and once', async (result, told) => {
  const wilk = await withServer({ answer: () => result }, [use('mcp__s__look', {})]);
  await wilk.ask('go');
  expect(wilk.model.results()).toEqual([told]);
});

test("a server's instructions go to those who have its tools, and Wilk names itself", async () => {
  const wilk = await withServer({ instructions: 'Look twice.', tools: [tool('a'), tool('b')] }, []);
  await wilk.ask('go');
  await wilk.ask('@researcher go');
  const counts = wilk.model.requests.map(({ messages }) => messages[0].content.split('Look twice.').length - 1);
  expect(counts).toEqual([1, 0]);
  expect([...wilk.server.agents]).toEqual([expect.stringMatching(/^wilk\/\d/)]);
});
