import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { keysOf } from '../../src/config/keys.ts';
import { loadSettings } from '../../src/config/load.ts';
import { findMcpFile } from '../../src/config/mcp-servers.ts';
import { withVariables } from '../../src/config/mcp-variables.ts';
import { DEFAULTS } from '../../src/config/settings.ts';
import { trust } from '../../src/config/trust.ts';
import { conversation } from '../support/conversation.ts';
import { listen } from '../support/http.ts';

const mcpJson = (servers: object) => JSON.stringify({ mcpServers: servers });

test('.mcp.json counts once it is trusted, until it changes, and beside the servers of the settings', async () => {
  const { cwd, write } = await conversation({
    files: {
      '.mcp.json': mcpJson({ a: { command: 'a' }, both: { command: 'theirs' } }),
      '../config/wilk/config.json': '{"mcp_servers": {"both": {"command": "mine"}}}',
    },
  });
  const mine = { both: { command: 'mine' } };
  expect(loadSettings(cwd).settings.mcp_servers).toEqual(mine);
  loadSettings(cwd).untrusted.forEach(trust);
  expect(loadSettings(cwd).settings.mcp_servers).toEqual({ a: { command: 'a' }, ...mine });
  write('.mcp.json', mcpJson({ a: { command: 'a', env: { NODE_OPTIONS: 'x' } } }));
  expect(loadSettings(cwd).settings.mcp_servers).toEqual(mine);
});

test("another program's keys are dropped, and a broken entry is named and skipped", async () => {
  const servers = {
    a: {
      type: 'stdio',
      command: 'a',
      args: ['--port', 80],
      env: { DEBUG: true },
      description: 'x',
      autoApprove: ['*'],
    },
    b: { type: 'http', url: '${BASE}/mcp', headers: { a: 'b' }, timeout: 5 },
    off: { command: 'off', disabled: true },
    bad: { type: 'ws', url: 'ws://127.0.0.1:1' },
  };
  const { cwd } = await conversation({ files: { '.mcp.json': `\ufeff// ours\r\n${mcpJson(servers)}` } });
  expect(findMcpFile(cwd)!.values.mcp_servers).toEqual({
    a: { type: 'stdio', command: 'a', args: ['--port', '80'], env: { DEBUG: 'true' } },
    b: { type: 'http', url: '${BASE}/mcp', headers: { a: 'b' } },
  });
  expect(findMcpFile(cwd)!.faults).toEqual([expect.stringMatching(/"bad" in .*\.mcp\.json is left out/)]);
});

test.each(['{"mcpServers": ', '[]', '{"mcpServers": []}'])('%s is named, and stops nothing', async (text) => {
  const { cwd } = await conversation({ files: { '.mcp.json': text } });
  expect(loadSettings(cwd)).toMatchObject({ untrusted: [], faults: [expect.stringContaining('.mcp.json')] });
});

test('variables expand once in every value, and one that is not set stays', () => {
  const written = {
    command: '${BIN}/x',
    args: ['${EMPTY:-a}', '${EMPTY}', '${GONE:-}', '${GONE}', '$BIN'],
    env: { A: '${ODD}' },
  };
  expect(withVariables(written, { BIN: '/bin', EMPTY: '', ODD: '"$& ${BIN}' })).toEqual({
    config: { command: '/bin/x', args: ['a', '', '', '${GONE}', '$BIN'], env: { A: '"$& ${BIN}' } },
    unset: ['GONE'],
  });
});

test("a header's key is masked, and a variable's name is not", () => {
  const mcp_servers = {
    a: { url: 'http://127.0.0.1:1', headers: { Authorization: 'Bearer ${PAT}', 'X-Api-Key': 'written-in-the-file' } },
    b: { command: 'b', env: { SHOP_TOKEN: '${SOME_LONG_NAME}' } },
  };
  const keys = keysOf({ settings: { ...DEFAULTS, mcp_servers }, env: { PAT: 'from-a-variable' } });
  expect(keys).toEqual(['written-in-the-file', 'from-a-variable']);
});

test.each(['http', 'sse'] as const)('a server of type %s gets its headers with every request', async (type) => {
  const tokens = new Set();
  let events;
  const server = createServer(async (request, response) => {
    tokens.add(request.headers.authorization);
    if (request.method !== 'POST' && type === 'http') return response.writeHead(405).end();
    if (request.method !== 'POST') {
      events = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return events.write('event: endpoint\ndata: /messages\n\n');
    }
    const { id, method, params } = await json(request);
    const greeting = { ...params, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } };
    const tools = [{ name: 'look', inputSchema: { type: 'object' } }];
    const reply = JSON.stringify({ jsonrpc: '2.0', id, result: method === 'initialize' ? greeting : { tools } });
    if (id !== undefined && type === 'http')
      return response.writeHead(200, { 'content-type': 'application/json' }).end(reply);
    if (id !== undefined) events.write(`data: ${reply}\n\n`);
    return response.writeHead(202).end();
  });
  const s = { type, url: 'http://127.0.0.1:${PORT}/mcp', headers: { Authorization: 'Bearer ${PAT}' } };
  const env = { PORT: String(await listen(server)), PAT: 'otter' };
  const wilk = await conversation({ settings: { mcp_servers: { s } }, env });
  await wilk.ask('go');
  expect(wilk.model.requests[0].tools.at(-1).function.name).toBe('mcp__s__look');
  expect([...tokens]).toEqual(['Bearer otter']);
});
