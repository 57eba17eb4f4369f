import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { createProxy } from '../../../src/exec/sandbox/proxy.ts';
import { isGuarded } from '../../../src/exec/sandbox/route.ts';
import { listen, vacatedPort } from '../../support/http.ts';

const lookup = vi.hoisted(() =>
  vi.fn(async (name: string) => {
    if (name.startsWith('outside')) throw new Error('no such name');
    return [{ address: '127.0.0.1', family: 4 }];
  }),
);
vi.mock('node:dns/promises', () => ({ lookup }));
beforeEach(() => void lookup.mockClear());

async function site() {
  const hits = [];
  const server = createServer(async (incoming, response) => {
    hits.push({ url: incoming.url, headers: incoming.headers, body: await text(incoming) });
    response.end('payload');
  });
  return { server, hits, port: await listen(server) };
}

async function proxyFor(hosts: string[], env = {}) {
  const refusals: string[] = [];
  const rules = () => ({ hosts, env, connectInside: async () => undefined });
  const port = await listen(createProxy({ rules, onRefusal: (message) => refusals.push(message) }));
  const ask = (options) => request({ host: '127.0.0.1', port, agent: false, ...options });
  const get = async (host: string, options = {}, body = '') => {
    const [reply] = await once(ask({ path: `http://${host}/a?b`, ...options }).end(body), 'response');
    return `${reply.statusCode} ${await text(reply)}`;
  };
  const tunnel = async (host: string) => {
    const [reply, socket, head] = await once(ask({ method: 'CONNECT', path: host }).end(), 'connect');
    if (reply.statusCode === 200) socket.write('GET /a?b HTTP/1.0\r\n\r\n');
    return `${reply.statusCode} ${`${head}${await text(socket)}`.split('\r\n\r\n').at(-1)}`;
  };
  return { refusals, get, tunnel };
}

describe.each(['get', 'tunnel'])('by %s', (way) => {
  test('an allowed port is reached, and another is refused with the flag that would allow it', async () => {
    const [allowed, other] = [await site(), await site()];
    const proxy = await proxyFor([`127.0.0.1:${allowed.port}`]);
    expect(await proxy[way](`127.0.0.1:${allowed.port}`)).toBe('200 payload');
    expect(await proxy[way](`127.0.0.1:${other.port}`)).toBe(`403 ${proxy.refusals[0]}\n`);
    expect(proxy.refusals).toEqual([expect.stringContaining(`--allow-host 127.0.0.1:${other.port},`)]);
    expect([allowed.hits[0].url, other.hits]).toEqual(['/a?b', []]);
  });

  test('a refused name is not even looked up', async () => {
    const proxy = await proxyFor(['*.allowed.test']);
    expect(await proxy[way]('other.test:443')).toMatch(/^403 .*--allow-host other\.test,/);
    expect(lookup).not.toHaveBeenCalled();
  });

  test('an allowed name leads to this machine only if that address is allowed too', async () => {
    const { port, hits } = await site();
    const host = `a.allowed.test:${port}`;
    const [strict, lenient] = [await proxyFor(['*.allowed.test']), await proxyFor([host, `127.0.0.1:${port}`])];
    expect(await strict[way](host)).toMatch(new RegExp(`^403 .*--allow-host 127.0.0.1:${port}`));
    expect(hits).toEqual([]);
    expect(await lenient[way](host)).toBe('200 payload');
  });

  test("it goes through the user's own proxy, with the login, and only for allowed hosts", async () => {
    const { server, port, hits } = await site();
    server.on('connect', ({ url, headers }, socket) => {
      hits.push({ url, headers });
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.once('data', () => socket.end('payload'));
    });
    const address = `http://me:p%40ss@127.0.0.1:${port}`;
    const proxy = await proxyFor(['outside.test', 'local.test'], { http_proxy: address, HTTPS_PROXY: address });
    expect(await proxy[way]('outside.test:81')).toBe('200 payload');
    expect([await proxy[way]('outside.other.test:81'), await proxy[way]('local.test:81')]).toEqual([
      expect.stringMatching(/^403/),
      expect.stringMatching(/^403/),
    ]);
    const headers = { 'proxy-authorization': `Basic ${btoa('me:p@ss')}` };
    expect(hits).toMatchObject([{ url: expect.stringContaining('outside.test:81'), headers }]);
  });

  test('an allowed host that is down is no refusal, nor is a local server that is not up yet', async () => {
    const proxy = await proxyFor(['outside.test']);
    expect(await proxy[way]('outside.test:81')).toMatch(/^502 .*no such name/);
    await expect(proxy[way](`localhost:${await vacatedPort()}`)).rejects.toThrow('socket hang up');
    expect(proxy.refusals).toEqual([]);
  });

  test('a malformed address gets an error', async () => {
    expect(await (await proxyFor([]))[way]('a.test:port')).toMatch(/^40\d/);
  });
});

test("a body is passed on, under the allowed host's own name", async () => {
  const { port, hits } = await site();
  const host = `127.0.0.1:${port}`;
  const headers = { host: 'other.test', 'proxy-authorization': 'x', accept: 'y' };
  await (await proxyFor([host])).get(host, { method: 'POST', headers }, 'x'.repeat(300_000));
  expect([hits[0].body.length, hits[0].headers]).toMatchObject([300_000, { host, accept: 'y' }]);
  expect(hits[0].headers).not.toHaveProperty('proxy-authorization');
});

test('loopback and link-local addresses are known in every spelling', () => {
  const guarded = [
    '127.9.9.9',
    '0.0.0.0',
    '169.254.1.1',
    '::1',
    '::',
    '::ffff:127.0.0.1',
    '::ffff:a9fe:101',
    'fe80::1',
  ];
  expect([...guarded, '10.0.0.1', '192.0.2.1', '2001:db8::1'].filter(isGuarded)).toEqual(guarded);
});
