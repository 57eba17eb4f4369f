import { expect, test } from 'vitest';
import { UNASKED, conversation } from '../support/conversation.ts';
import { use } from '../support/model.ts';
import { redirectTo, serve, site } from '../support/site.ts';
import { until } from '../support/until.ts';

const hello = serve('text/html', '<title>Greeting</title><p>Hello');

async function fetching(urls: string[], settings = {}) {
  const wilk = await conversation({ settings, script: [{ calls: urls.map((url) => ['web_fetch', { url }]) }] });
  await wilk.begin('go');
  return wilk;
}

test('asks once for each new host, and sends nothing before the answer', async () => {
  const [first, second] = [await site(hello), await site(hello)];
  const wilk = await fetching([`${first.url}/a`, `${first.url}/b`, `${second.url}/c`]);
  await until(() => wilk.state.questions.size === 2);
  expect(first.requests).toEqual([]);
  expect(await wilk.answer('yes')).toMatchObject({ kind: 'action', subject: `${first.url}/a` });
  expect(await wilk.answer('no')).toMatchObject({ subject: `${second.url}/c` });
  await wilk.ended();
  expect([first.requests.length, second.requests.length]).toEqual([2, 0]);
  expect(wilk.rows().map(({ summary }) => summary)).toEqual([...Array(2).fill('Fetched 31 B: Greeting'), 'Declined']);
  expect(wilk.model.results()[0]).toBe(`Greeting\n${first.url}/a\n\nHello`);
});

test.each([
  ['yes', 1, 'Hello'],
  ['no', 0, 'declined'],
])('asks again when a redirect leaves the host, and takes %s for an answer', async (answer, visits, told) => {
  const other = await site(hello);
  const first = await site((response, { pathname }) => redirectTo(pathname === '/' ? '/next' : other.url)(response));
  const wilk = await fetching([first.url]);
  await wilk.answer('yes');
  expect((await wilk.answer(answer)).notes).toContain(`${first.host} redirects here`);
  await wilk.ended();
  expect([other.requests.length, wilk.model.results()[0]]).toEqual([visits, expect.stringContaining(told)]);
});

test('"always" for local hosts covers the next local one', async () => {
  const other = await site(hello);
  const wilk = await fetching([(await site(redirectTo(other.url))).url]);
  expect((await wilk.answer('always')).always).toBe('every host on this machine or its network for this session');
  await wilk.ended();
  expect(other.requests).toHaveLength(1);
});

test('a host that was fetched unasked is still new once confirmation is on', async () => {
  const { url } = await site(hello);
  const script = [use('web_fetch', { url }), { text: 'Read.' }, use('web_fetch', { url })];
  const wilk = await conversation({ settings: UNASKED, script });
  await wilk.ask('go');
  await wilk.send({ type: 'switch', confirm: true });
  await wilk.begin('again');
  expect((await wilk.answer('no')).prompt).toBe('Fetch this page?');
});

test('a long page has a gauge, and the model gets its beginning and can read on unasked', async () => {
  const text = Array.from({ length: 9000 }, (_, index) => `${index + 1}`.padEnd(99, '.') + '\n').join('');
  const { url } = await site(serve('text/plain', text, 200, { 'content-length': text.length }));
  const wilk = await conversation({
    script({ messages }, number) {
      const [, line, path] = /Cut at line (\d+), with 870k .* in (.*)\]$/.exec(messages.at(-1).content) ?? [];
      return [use('web_fetch', { url }), use('file_read', { path, offset: Number(line), limit: 1 })][number];
    },
  });
  await wilk.begin('go');
  await wilk.answer('yes');
  await wilk.ended();
  expect(wilk.row('Fetch').progress).toEqual({ current: 900_000, total: 900_000, unit: 'bytes' });
  expect(wilk.model.results()).toEqual([
    expect.stringMatching(/\n300\.+\n\n\[Cut/),
    expect.stringMatching(/^301\t301\./),
  ]);
});

test('an interrupt ends a fetch that hangs', async () => {
  const server = await site((response) => response.write('start'));
  const wilk = await fetching([server.url], UNASKED);
  await until(() => server.requests.length);
  await wilk.send({ type: 'interrupt' });
  await wilk.ended();
  expect(wilk.row('Fetch').status).toBe('interrupted');
});
