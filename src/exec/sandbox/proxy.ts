import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage, type RequestOptions, type ServerResponse } from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import tls from 'node:tls';
import { parseHost } from '../../config/hosts.ts';
import { isLoopback } from '../../net/address.ts';
import { codeOf, messageOf } from '../../text/errors.ts';
import { HostRefusal, OWN_NAMES, portOf, routeTo, type NetworkRules, type Route } from './route.ts';

/** These are about one connection, and are not passed on to the next. */
const HOP_HEADERS = /^(connection|keep-alive|proxy-.*|upgrade|te|expect)$/i;

type Sending = Pick<RequestOptions, 'method' | 'path' | 'signal'> & { headers: http.OutgoingHttpHeaders };

export interface ProxyOptions {
  /** Asked for each request, since settings can change. */
  rules(): NetworkRules;
  /** `client` is the connection that asked. */
  onRefusal(message: string, client: Socket): void;
  onRequest?: (url: URL) => void;
}

/** What sends a command's requests to the proxy at `address`, in place of any that the user's settings name. */
export function proxyVariables(address: string, hosts: readonly string[]): Record<string, string> {
  // A loopback name that is allowed may mean the machine's, which only the proxy can reach.
  const direct = OWN_NAMES.filter((name) => !hosts.some((host) => parseHost(host)?.hostname === name));
  const exempt = direct.map((name) => name.replace(/[[\]]/g, '')).join(',');
  const usual = { http_proxy: address, https_proxy: address, all_proxy: address, no_proxy: exempt };
  const forNpm = { npm_config_proxy: address, npm_config_https_proxy: address, npm_config_noproxy: exempt };
  const inBothCases = Object.entries({ ...usual, ...forNpm }).flatMap(([name, value]): [string, string][] => [
    [name, value],
    [name.toUpperCase(), value],
  ]);
  const forOthers = ['PIP_PROXY', 'CARGO_HTTP_PROXY', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'];
  return Object.fromEntries([...inBothCases, ...forOthers.map((name): [string, string] => [name, address])]);
}

function endToEnd({ headers }: IncomingMessage): http.OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}

function askProxy(proxy: URL, options: Sending): ClientRequest {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  // Node would otherwise expect the proxy's certificate to be for the Host header.
  const servername = isIP(proxy.hostname) ? '' : proxy.hostname;
  const sender = proxy.protocol === 'https:' ? https : http;
  return sender.request(proxy.origin, { ...options, headers, servername, agent: false });
}

async function tunnelBy(route: Route, url: URL, signal: AbortSignal): Promise<Socket> {
  if ('socket' in route) return route.socket;
  const host = `${url.hostname}:${portOf(url)}`;
  const request = askProxy(route.proxy, { method: 'CONNECT', path: host, headers: { host }, signal }).end();
  const [{ statusCode }, socket, head] = (await once(request, 'connect')) as [IncomingMessage, Socket, Buffer];
  socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`your proxy answered HTTP ${statusCode}`);
}

function requestBy(route: Route, url: URL, options: Sending): ClientRequest {
  if ('proxy' in route) return askProxy(route.proxy, { ...options, path: url.href });
  // Some clients ask for an https address in plain HTTP, with no tunnel.
  const secure = { socket: route.socket, host: url.hostname, servername: isIP(url.hostname) ? '' : url.hostname };
  const createConnection = (): Socket => (url.protocol === 'https:' ? tls.connect(secure) : route.socket);
  return http.request({ ...options, path: url.pathname + url.search, createConnection });
}

function abortedOnClose(stream: Socket | ServerResponse): AbortSignal {
  const controller = new AbortController();
  stream.once('close', () => controller.abort());
  return controller.signal;
}

/** An HTTP proxy that reaches the allowed hosts and no others. It listens nowhere: emit `connection` to it. */
export function createProxy(options: ProxyOptions): http.Server {
  /** Written to the socket itself, which serves both kinds of request. */
  function turnAway(client: Socket, status: number, text: string): void {
    const head = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nconnection: close\r\ncontent-type: text/plain`;
    client.end(`${head}\r\ncontent-length: ${Buffer.byteLength(text) + 1}\r\n\r\n${text}\n`);
    client.resume();
  }

  async function serve(client: Socket, target: string, relay: (url: URL) => Promise<void>): Promise<void> {
    if (!/^https?:/i.test(target) || !URL.canParse(target))
      return turnAway(client, 400, "This is the proxy of Wilk's sandbox. Ask it for a whole http address.");
    const url = new URL(target);
    options.onRequest?.(url);
    try {
      await relay(url);
    } catch (error) {
      if (error instanceof HostRefusal) {
        options.onRefusal(error.message, client);
        return turnAway(client, 403, error.message);
      }
      // Any reply would look like success to a command that waits for its own server to come up.
      if (isLoopback(url)) client.destroy();
      else
        turnAway(client, 502, `${url.host} is allowed, but could not be reached: ${messageOf(error) || codeOf(error)}`);
    }
  }

  function forward(request: IncomingMessage, response: ServerResponse): void {
    const signal = abortedOnClose(response);
    void serve(request.socket, request.url ?? '', async (url) => {
      const route = await routeTo(url, options.rules(), signal);
      const headers = { ...endToEnd(request), host: url.host };
      const sent = request.pipe(requestBy(route, url, { method: request.method, headers, signal }));
      // An error after the reply has begun also ends the reply, and is handled there.
      const [reply] = (await once(
        sent.on('error', () => {}),
        'response',
      )) as [IncomingMessage];
      response.writeHead(reply.statusCode ?? 502, endToEnd(reply));
      pipeline(reply, response).catch(() => {});
    }).then(() => request.resume());
  }

  function tunnel(request: IncomingMessage, client: Socket, head: Buffer): void {
    const signal = abortedOnClose(client.on('error', () => {}));
    void serve(client, `https://${request.url}`, async (url) => {
      const server = await tunnelBy(await routeTo(url, options.rules(), signal), url, signal);
      client.allowHalfOpen = server.allowHalfOpen = true;
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      server.write(head);
      Promise.all([pipeline(client, server), pipeline(server, client)]).catch(() => {});
    });
  }

  return http.createServer(forward).on('connect', tunnel);
}
