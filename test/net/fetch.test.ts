import { once } from 'node:events';
import http, { createServer } from 'node:http';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isLocal } from '../../src/net/address.ts';
import { fetchVia } from '../../src/net/fetch.ts';
import { readPaced } from '../../src/net/paced.ts';
import { proxyFor } from '../../src/net/proxy.ts';
import { listen } from '../support/http.ts';

const PROXY = 'http://proxy.test:3128/';

test.each([
  ['https://a.test', { HTTPS_PROXY: PROXY }, true],
  ['https://a.test', { https_proxy: 'proxy.test:3128' }, true],
  ['http://a.test', { HTTPS_PROXY: PROXY }, false],
  ['http://a.test', { HTTP_PROXY: PROXY }, true],
  ['http://localhost:11434', { HTTP_PROXY: PROXY }, false],
  ['https://api.a.test', { HTTPS_PROXY: PROXY, NO_PROXY: 'b.test, A.test' }, false],
  ['https://a.test', { HTTPS_PROXY: PROXY, no_proxy: '.a.test' }, false],
  ['https://banana.test', { HTTPS_PROXY: PROXY, NO_PROXY: 'a.test,' }, true],
  ['https://a.test', { HTTPS_PROXY: PROXY, NO_PROXY: 'a.test:443' }, false],
  ['https://a.test', { HTTPS_PROXY: PROXY, NO_PROXY: 'a.test:8443' }, true],
  ['https://a.test', { HTTPS_PROXY: PROXY, NO_PROXY: '*' }, false],
  ['http://10.1.2.3:8000', { HTTP_PROXY: PROXY, NO_PROXY: 'a.test, 10.0.0.0/8' }, false],
  ['http://11.1.2.3', { HTTP_PROXY: PROXY, NO_PROXY: '10.0.0.0/8,10.0.0.0/99,fd00::/8,/8' }, true],
  ['http://[fd00::5]', { HTTP_PROXY: PROXY, NO_PROXY: 'fd00::/8' }, false],
  ['http://[fd00::5]', { HTTP_PROXY: PROXY, NO_PROXY: 'fd00:0::5' }, false],
])('%s with %j is proxied: %s', (url, env, isProxied) => {
  expect(proxyFor(new URL(url), env)?.href).toBe(isProxied ? PROXY : undefined);
});

test('a proxy that is no HTTP proxy is refused, and its password is not repeated', () => {
  const env = { HTTPS_PROXY: 'socks5://me:secret@proxy.test' };
  expect(() => proxyFor(new URL('https://a.test'), env)).toThrow(/^HTTPS_PROXY must be an http(?!.*secret)/);
});

test('local addresses are known by their spelling', () => {
  const local = ['localhost', '[::1]', '192.168.1.4', '172.20.0.1', '100.100.1.1', 'gpu-box', 'studio.local'];
  const remote = ['a.test', '172.32.0.1', '10.a.test', '[2001:db8::1]'];
  expect([...local, ...remote].filter((host) => isLocal(new URL(`http://${host}`)))).toEqual(local);
});

describe('a proxy', () => {
  async function proxy() {
    const asked: string[] = [];
    const note = ({ method, url, headers }) =>
      asked.push(`${method} ${url} ${headers.host} ${headers['proxy-authorization']}`);
    const server = createServer((request, response) => response.end(`passed on ${note(request)}`));
    server.on('connect', (request, socket) => {
      note(request);
      socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
    });
    return { address: `http://me:p%40ss@127.0.0.1:${await listen(server)}`, asked };
  }
  const LOGIN = `Basic ${btoa('me:p@ss')}`;

  test("is asked for a tunnel to an https address, and its refusal is not taken for the server's", async () => {
    const { address, asked } = await proxy();
    await expect(fetchVia({ HTTPS_PROXY: address }, 'https://model.test/v1')).rejects.toThrow(
      'proxy answered HTTP 403',
    );
    expect(asked).toEqual([`CONNECT model.test:443 model.test:443 ${LOGIN}`]);
  });

  test('that never answers can be interrupted', async () => {
    const server = createServer();
    const env = { HTTPS_PROXY: `127.0.0.1:${await listen(server)}` };
    const controller = new AbortController();
    const fetching = fetchVia(env, 'https://model.test/v1', { signal: controller.signal });
    const [, socket] = await once(server, 'connect');
    onTestFinished(() => void socket.destroy());
    controller.abort();
    await expect(fetching).rejects.toThrow(/abort/);
  });

  test('is sent the whole request for an http address', async () => {
    const { address, asked } = await proxy();
    expect(await (await fetchVia({ HTTP_PROXY: address }, 'http://model.test/v1?a=1')).text()).toBe('passed on 1');
    expect(asked).toEqual([`GET http://model.test/v1?a=1 model.test ${LOGIN}`]);
  });
});

test('a connection is used again, and replaced if the server has dropped it', async () => {
  const sockets = [];
  const server = createServer(({ socket }, response) =>
    sockets.push(socket) === 3 ? socket.destroy() : response.end('é'),
  );
  const url = `http://127.0.0.1:${await listen(server)}`;
  for (let count = 0; count < 3; count++) expect(await (await fetchVia({}, url)).text()).toBe('é');
  expect(sockets.map((socket) => sockets.indexOf(socket))).toEqual([0, 0, 0, 3]);
});

test('a long body is read in batches, and loses nothing if it breaks between two', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const body = new PassThrough();
  let text = '';
  const reading = readPaced(body, (piece) => !(text += piece));
  await vi.advanceTimersByTimeAsync(1000);
  body.write('a');
  await vi.advanceTimersByTimeAsync(5);
  body.write('b');
  await vi.advanceTimersByTimeAsync(5);
  expect(text).toBe('a');
  body.destroy();
  await reading;
  expect(text).toBe('ab');
});

test("a request goes by an agent that allows a slow handshake, and not by Node's own, which may know a proxy", async () => {
  const global = vi.spyOn(http.globalAgent, 'addRequest');
  const { body } = await fetchVia(
    {},
    `http://127.0.0.1:${await listen(createServer((_, response) => response.end()))}`,
  );
  expect(body.resume().req.agent.options.autoSelectFamilyAttemptTimeout).toBeGreaterThan(2000);
  expect(global).not.toHaveBeenCalled();
});
