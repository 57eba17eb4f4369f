import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { pageText } from '../../src/web/html.ts';
import { fetchPage, type Page } from '../../src/web/page.ts';
import { redirectTo, serve, site } from '../support/site.ts';

const get = (url: string, timeoutMs?: number) =>
  fetchPage(url, {
    env: {},
    signal: new AbortController().signal,
    beforeVisit: async () => {},
    timeoutMs,
  }) as Promise<Page>;

describe('a page as text', () => {
  const textOf = (html: string) => pageText(html, new URL('https://example.com/docs/a.html'));

  test('keeps headings, links, lists, code and tables, and drops the rest', async () => {
    const html = `<head><title>T</title><style>p {}</style></head><nav>Menu</nav><script>alert(1)</script>
      <h2>Set up</h2><p>See <a href="b.html">this</a>, <a href="#top">top</a> &amp; <a href="javascript:x()">that</a>.
      <ul><li>One</ul><pre>if (a &lt; b)\n  go();</pre><table><tr><th>Key<th>Use<tr><td>a<td>b</table><footer>Legal</footer>`;
    expect(await textOf(html)).toBe(
      '## Set up\n\nSee this [https://example.com/docs/b.html], top & that.\n\n * One\n\nif (a < b)\n  go();\n\nKey | Use |\na | b |',
    );
  });

  test('is its main part, where it has one', async () => {
    expect(await textOf('<div>Cookies?</div><main><p>Content</main>')).toBe('Content');
  });

  test('is given up if it would hold the engine for minutes', async () => {
    const reading = pageText('<b>'.repeat(500_000) + '</i>'.repeat(350_000), new URL('https://example.com'), 100);
    await expect(reading).rejects.toThrow('could not be read in 0.1 s');
  });

  test('survives endless nesting', async () => {
    expect(await textOf(`<p>Top</p>${'<div>'.repeat(20_000)}deep`)).toMatch(/^Top/);
  });
});

test.each([
  ['JSON', serve('application/problem+json', '{"a":"<é>"}'), '{"a":"<é>"}'],
  ['Latin-1', serve('text/html; charset=ISO-8859-1', Buffer.from('<p>café', 'latin1')), 'café'],
  [
    'gzip that was not asked for',
    serve('text/plain', gzipSync('packed'), 200, { 'content-encoding': 'gzip' }),
    'packed',
  ],
])('reads %s', async (_what, respond, text) => {
  expect((await get((await site(respond)).url)).text).toBe(text);
});

test.each([
  ['answered HTTP 404', serve('text/html', 'Gone', 404)],
  ['is image/png, and only text', (response) => response.writeHead(200, { 'content-type': 'image/png' }).write('x')],
  ['redirects more than 5 times', redirectTo('/again')],
  ['redirects to "ftp://localhost/x", which does not begin with http', redirectTo('ftp://localhost/x')],
])('fails with "%s"', async (fault, respond) => {
  await expect(get((await site(respond)).url)).rejects.toThrow(fault);
});

test.each([
  ['file:///nothing', 'does not begin with http'],
  ['just words', 'does not begin with http'],
  ['http://docs.example@127.0.0.1:1/', 'holds a login'],
])('refuses the address %s', async (url, fault) => {
  await expect(get(url)).rejects.toThrow(fault);
});

test('names a host that is down', async () => {
  const server = await site(() => {});
  server.close();
  await expect(get(server.url)).rejects.toThrow(`No answer from ${server.host}: it refused the connection.`);
});

test.each([
  ['its headers', () => {}],
  ['its body', (response) => response.write('start')],
])('gives up on a server that stalls before the end of %s', async (_where, respond) => {
  await expect(get((await site(respond)).url, 100)).rejects.toThrow('it took over 0.1 s');
});

test.each([
  [
    'that never ends',
    (response) => response.on('drain', () => response.write('x'.repeat(99_999))).write('x'.repeat(99_999)),
  ],
  ['that unpacks to far more', serve('text/plain', gzipSync('x'.repeat(30e6)), 200, { 'content-encoding': 'gzip' })],
])('takes the first 3 MB of a body %s', async (_which, respond) => {
  const { bytes, isCut } = await get((await site(respond)).url);
  expect([bytes, isCut]).toEqual([3_000_000, true]);
});
