import { describe, expect, test } from 'vitest';
import { conversation } from '../support/conversation.ts';
import { use } from '../support/model.ts';
import { redirectTo, serve, serveJson, site } from '../support/site.ts';

const QUERY = 'cars & vans #1 ü';
const HIT = { title: 'Sales', url: 'https://example.com/ev' };
const SHOWN = "1. Sales\n   https://example.com/ev\n   It's <up>";
const env = { BRAVE_API_KEY: 'brave-key-0123456789', TAVILY_API_KEY: 'tvly-0123456789\n' };

async function search(provider, respond, path = '') {
  const server = await site(respond);
  const settings = { 'web.provider': provider, 'web.url': server.url + path };
  const wilk = await conversation({ settings, env, script: [use('web_search', { query: QUERY })] });
  expect((await wilk.ask('go')).status).toBe('completed');
  return { requests: server.requests, row: wilk.row(`Web Search("${QUERY}")`), told: wilk.model.results()[0] };
}

describe('web_search asks', () => {
  test.each(['/searx', '/searx/', '/searx/search'])('SearXNG at %s', async (path) => {
    const results = [{ ...HIT, content: "It's <up>" }, { url: null }];
    const { requests, row, told } = await search('searxng', serveJson({ results }), path);
    const [{ url }] = requests;
    expect([url.pathname, Object.fromEntries(url.searchParams)]).toEqual([
      '/searx/search',
      { q: QUERY, format: 'json' },
    ]);
    expect([row.summary, told]).toEqual(['Found 1 result', SHOWN]);
  });

  test('Brave', async () => {
    const results = [{ ...HIT, description: 'It&#x27;s <strong>&lt;up&gt;</strong>' }];
    const { requests, told } = await search('brave', serveJson({ type: 'search', web: { results } }));
    const [{ url, headers }] = requests;
    expect([url.pathname, url.searchParams.get('q'), told]).toEqual(['/res/v1/web/search', QUERY, SHOWN]);
    expect(headers).toMatchObject({ 'x-subscription-token': env.BRAVE_API_KEY, accept: 'application/json' });
  });

  test('Tavily', async () => {
    const { requests, told } = await search('tavily', serveJson({ results: [{ ...HIT, content: "It's <up>" }] }));
    const [{ method, url, headers, body }] = requests;
    expect([method, url.pathname, JSON.parse(body).query, told]).toEqual(['POST', '/search', QUERY, SHOWN]);
    expect(headers).toMatchObject({ authorization: 'Bearer tvly-0123456789' });
  });
});

test.each([
  ['searxng', 'completed', 'found nothing', serveJson({ results: [] })],
  ['brave', 'completed', 'found nothing', serveJson({ type: 'search' })],
  ['searxng', 'failed', 'google: CAPTCHA', serveJson({ results: [], unresponsive_engines: [['google', 'CAPTCHA']] })],
  ['searxng', 'failed', 'Add json to search.formats', serve('text/html', '<h1>No</h1>', 403)],
  ['searxng', 'failed', 'did not answer as SearXNG does', serve('text/html', '<h1>Hello</h1>')],
  ['tavily', 'failed', 'did not answer as Tavily does', serveJson({ hits: [] })],
  ['tavily', 'failed', 'The key was refused. {"detail":"Unauthorized"}', serveJson({ detail: 'Unauthorized' }, 401)],
  ['brave', 'failed', 'too many requests', serveJson({}, 429)],
  ['brave', 'failed', 'redirects to /moved: set web.url', redirectTo('/moved?q=x')],
  ['brave', 'failed', 'it broke the connection', (response) => response.destroy()],
])('a search on %s that is %s tells the model: %s', async (provider, status, words, respond) => {
  const { requests, row, told } = await search(provider, respond);
  expect([row.status, told, requests.length]).toEqual([status, expect.stringContaining(words), 1]);
});

test.each([
  [{}, []],
  [{ 'web.provider': 'searxng' }, [expect.stringContaining('config set web.url')]],
  [{ 'web.provider': 'brave', 'web.api_key_env': 'MY_KEY' }, ['Web search is off. Brave needs a key in MY_KEY.']],
] as const)('web_search is not offered with the settings %j', async (settings, notices) => {
  const wilk = await conversation({ settings, env });
  await wilk.ask('go');
  expect(JSON.stringify(wilk.model.requests[0])).not.toContain('web_search');
  expect(wilk.notices).toEqual(notices);
});
