// An MCP server that speaks only revision 2026-07-28: over stdio, or with the argument `http` on a free port.
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { McpServer, createMcpHandler, fromJsonSchema } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function newServer() {
  const server = new McpServer({ name: 'modern', version: '1' });
  // Over HTTP, such an argument must be sent as a header too.
  const inputSchema = fromJsonSchema({
    type: 'object',
    properties: { message: { type: 'string', 'x-mcp-header': 'Message' } },
  });
  server.registerTool('echo', { inputSchema }, ({ message }) => {
    if (message === 'grow') server.registerTool('later', {}, () => ({ content: [] }));
    return { content: [{ type: 'text', text: `Echo: ${message}` }] };
  });
  return server;
}

if (process.argv[2] === 'http') {
  const handler = createMcpHandler(newServer, { legacy: 'reject' });
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === 'POST' ? await buffer(request) : undefined;
    const answer = await handler.fetch(new Request(`http://127.0.0.1${request.url}`, { method, headers, body }));
    Readable.from(answer.body ?? []).pipe(response.writeHead(answer.status, Object.fromEntries(answer.headers)));
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else serveStdio(newServer, { legacy: 'reject' });
