import * as z from 'zod';
import type { FetchOptions } from '../net/fetch.ts';
import type { Invocation } from '../protocol/intents.ts';
import { oneLine } from '../text/sanitise.ts';
import { download, type Download } from './download.ts';
import { withoutMarkup } from './html.ts';

export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}

interface Provider {
  name: string;
  /** Unless `web.url` gives another. */
  origin?: string;
  path: string;
  /** The variable that holds its key, unless `web.api_key_env` names another. */
  keyVariable?: string;
  request(query: string, key: string): FetchOptions & { params?: Record<string, string> };
  /** Throws a ZodError for an answer of another shape. */
  results(answer: unknown): SearchResult[] | Promise<SearchResult[]>;
  /** What an HTTP status means here. */
  statuses: Record<number, string>;
}

const RESULTS_REQUESTED = 10;
const WRONG_KEY = 'The key was refused.';

const text = z.string().catch('');
const result = z
  .object({ title: text, url: text, content: text })
  .transform(({ content, ...rest }): SearchResult => ({ ...rest, snippet: content }));

// https://docs.searxng.org/dev/search_api.html
const searxng: Provider = {
  name: 'SearXNG',
  path: '/search',
  request: (q) => ({ params: { q, format: 'json' } }),
  results(answer) {
    const { results, unresponsive_engines: silent } = z
      .object({ results: z.array(result), unresponsive_engines: z.array(z.array(text)).catch([]) })
      .parse(answer);
    // When its engines fail, it still answers 200 with no results.
    if (results.length || !silent.length) return results;
    throw new Error(
      `SearXNG found nothing, and these engines failed: ${silent.map((it) => it.join(': ')).join('; ')}.`,
    );
  },
  statuses: { 403: 'Add json to search.formats in its settings.yml.' },
};

// https://api-dashboard.search.brave.com/api-reference/web/search/get
const brave: Provider = {
  name: 'Brave',
  origin: 'https://api.search.brave.com',
  path: '/res/v1/web/search',
  keyVariable: 'BRAVE_API_KEY',
  request: (q, key) => ({ params: { q, count: String(RESULTS_REQUESTED) }, headers: { 'x-subscription-token': key } }),
  results(answer) {
    const found = z.object({ results: z.array(z.object({ title: text, url: text, description: text })) });
    const { web } = z.object({ web: found.nullish() }).parse(answer);
    return Promise.all(
      (web?.results ?? []).map(async ({ title, url, description }) => ({
        title,
        url,
        snippet: await withoutMarkup(description),
      })),
    );
  },
  statuses: { 401: WRONG_KEY },
};

// https://docs.tavily.com/api-reference/introduction
const tavily: Provider = {
  name: 'Tavily',
  origin: 'https://api.tavily.com',
  path: '/search',
  keyVariable: 'TAVILY_API_KEY',
  request: (query, key) => ({
    method: 'POST',
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query, max_results: RESULTS_REQUESTED }),
  }),
  results: (answer) => z.object({ results: z.array(result) }).parse(answer).results,
  statuses: { 401: WRONG_KEY },
};

const PROVIDERS = { searxng, brave, tavily };

interface SearchService {
  provider: Provider;
  endpoint: URL;
  key: string;
  env: Invocation['env'];
}

const MAX_RESULTS = 20;

/** Undefined if no provider is named. If one is named but not set up, a sentence that says what it lacks. */
export function searchService({ settings, env }: Invocation): SearchService | string | undefined {
  const name = settings['web.provider'];
  if (!name) return undefined;
  const provider = PROVIDERS[name];
  const base = settings['web.url'] ?? provider.origin;
  if (!base) return `${provider.name} needs its address: "wilk config set web.url <address>".`;
  const variable = provider.keyVariable && (settings['web.api_key_env'] ?? provider.keyVariable);
  const key = (variable && env[variable]?.trim()) ?? '';
  if (variable && !key) return `${provider.name} needs a key in ${variable}.`;
  const endpoint = new URL(base);
  const path = endpoint.pathname.replace(/\/+$/, '');
  endpoint.pathname = path.endsWith(provider.path) ? path : path + provider.path;
  return { provider, endpoint, key, env };
}

function refusal({ name, statuses }: Provider, { status, headers, bytes }: Download): Error {
  const location = headers.get('location');
  // A redirect is not followed, since the key would go with it.
  const moved = location && `It redirects to ${oneLine(location.replace(/\?.*/, ''))}: set web.url to that.`;
  const busy = status === 429 && 'It has had too many requests: wait, or do without.';
  const said = headers.get('content-type')?.includes('json') && oneLine(bytes.toString(), 300);
  return new Error([`${name} answered HTTP ${status}.`, moved, busy, statuses[status], said].filter(Boolean).join(' '));
}

export async function searchWeb(service: SearchService, query: string, signal: AbortSignal): Promise<SearchResult[]> {
  const { provider, endpoint, key, env } = service;
  const { params = {}, headers, ...request } = provider.request(query, key);
  const url = new URL(endpoint);
  for (const [name, value] of Object.entries(params)) url.searchParams.set(name, value);
  const response = await download(url, {
    ...request,
    headers: { accept: 'application/json', ...headers },
    env,
    signal,
  });
  if (!response.ok) throw refusal(provider, response);
  try {
    const results = await provider.results(JSON.parse(response.bytes.toString()));
    return results.filter((result) => result.url).slice(0, MAX_RESULTS);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
    throw new Error(`${endpoint.host} did not answer as ${provider.name} does. Check web.provider and web.url.`);
  }
}
