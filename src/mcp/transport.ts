import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { Readable } from 'node:stream';
import type { Settings } from '../config/settings.ts';
import { fetchVia } from '../net/fetch.ts';

export interface ServerSpec {
  config: Settings['mcp_servers'][string];
  cwd: string;
  env: Record<string, string>;
}

const WITHOUT_BODY = [204, 205, 304];

/** Node's own `fetch` knows no proxy, and would cut a call that is silent for five minutes. */
function fetchWith(env: ServerSpec['env']): FetchLike {
  return async (url, init = {}) => {
    const { status, headers, body } = await fetchVia(env, url, {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      body: typeof init.body === 'string' ? init.body : undefined,
      signal: init.signal ?? undefined,
    });
    const stream = Readable.toWeb(body) as ReadableStream;
    return new Response(WITHOUT_BODY.includes(status) ? null : stream, { status, headers: [...headers] });
  };
}

export function transportFor({ config, cwd, env }: ServerSpec, onStderr: (text: string) => void): Transport {
  if ('url' in config) return new StreamableHTTPClientTransport(new URL(config.url), { fetch: fetchWith(env) });
  const transport = new StdioClientTransport({ ...config, cwd, env: { ...env, ...config.env }, stderr: 'pipe' });
  (transport.stderr as Readable).setEncoding('utf8').on('data', onStderr);
  return transport;
}
