import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import { codeOf } from '../text/errors.ts';
import { proxyFor, type Environment } from './proxy.ts';

const CONNECT_MS = 20_000;
/** For each of a name's addresses but the last. Node's own 250 ms is less than a handshake over a slow link takes. */
const SLOW_HANDSHAKES = { autoSelectFamilyAttemptTimeout: 3000 };
const IDLE_MS = 5000;
const MAX_TEXT_BYTES = 1_000_000;

export interface FetchOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Also ends the reading of the body. */
  signal?: AbortSignal;
}

export interface Fetched {
  ok: boolean;
  status: number;
  /** Names are in lower case. */
  headers: Map<string, string>;
  /** Read it to its end, or destroy it. */
  body: IncomingMessage;
  /** For a short body, such as an error's: its first megabyte. */
  text(): Promise<string>;
}

/** Reads up to `maxBytes` of a body, and drops the connection if there is more. */
export async function readText(body: IncomingMessage, maxBytes: number): Promise<string> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  for await (const piece of body as AsyncIterable<Buffer>) {
    pieces.push(piece);
    if ((bytes += piece.length) >= maxBytes) break;
  }
  return new TextDecoder().decode(Buffer.concat(pieces, Math.min(bytes, maxBytes)));
}

/** Node's global agents may send even loopback to a proxy, when `NODE_USE_ENV_PROXY` is set. */
const agents = new Map<string, Agent>();

async function senderFor({ protocol }: URL): Promise<(url: URL, options: RequestOptions) => ClientRequest> {
  const http = protocol === 'https:' ? await import('node:https') : await import('node:http');
  const agent = agents.get(protocol) ?? new http.Agent({ ...SLOW_HANDSHAKES, keepAlive: true, timeout: IDLE_MS });
  agents.set(protocol, agent);
  return (url, options) => http.request(url, { agent, ...options });
}

async function openInTunnel(url: URL, proxy: URL, options: RequestOptions): Promise<ClientRequest> {
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  // A request can't be aborted before it has a socket, so the agent needs the signal too.
  const agent = new HttpsProxyAgent(proxy, { ...SLOW_HANDSHAKES, signal: options.signal });
  const request = (await senderFor(url))(url, { ...options, agent });
  // The agent would pass the proxy's refusal off as the server's, and a 403 would then be blamed on the key.
  return request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
    if (statusCode !== 200) request.destroy(new Error(`the proxy answered HTTP ${statusCode}`));
  });
}

async function open(url: URL, env: Environment, options: RequestOptions): Promise<ClientRequest> {
  const proxy = proxyFor(url, env);
  if (!proxy) return (await senderFor(url))(url, options);
  if (url.protocol === 'https:') return openInTunnel(url, proxy, options);
  const login = btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const request = (await senderFor(proxy))(new URL(proxy.origin), { ...options, path: url.href });
  if (proxy.username) request.setHeader('proxy-authorization', `Basic ${login}`);
  return request.setHeader('host', url.host);
}

function responseTo(request: ClientRequest, body: string | undefined): Promise<IncomingMessage> {
  request.once('socket', (socket) => {
    if (!socket.connecting) return;
    const giveUp = (): void => void request.destroy(Object.assign(new Error('no connection'), { code: 'ETIMEDOUT' }));
    const timer = setTimeout(giveUp, CONNECT_MS);
    for (const event of ['connect', 'close']) socket.once(event, () => clearTimeout(timer));
  });
  return new Promise((resolve, reject) => request.on('response', resolve).on('error', reject).end(body));
}

/**
 * One HTTP request, through the proxy that `env` names. Node's own `fetch` knows no proxy, and gives up on a server
 * that is silent for five minutes. This waits until `signal` aborts, follows no redirect and asks for no compression.
 */
export async function fetchVia(env: Environment, address: string | URL, options: FetchOptions = {}): Promise<Fetched> {
  const { body: sent, ...head } = options;
  // With no buffer to fill, a body that is paused stops its socket being read at all.
  const unbuffered = { ...head, highWaterMark: 1 };
  const request = await open(new URL(address), env, unbuffered);
  try {
    const body = await responseTo(request, sent);
    const status = body.statusCode ?? 0;
    const headers = new Map(Object.entries(body.headers).map(([name, value]) => [name, String(value)]));
    return { ok: status >= 200 && status < 300, status, headers, body, text: () => readText(body, MAX_TEXT_BYTES) };
  } catch (error) {
    // The server closed an idle connection just as it was taken up again.
    if (request.reusedSocket && codeOf(error) === 'ECONNRESET') return fetchVia(env, address, options);
    throw error;
  }
}
