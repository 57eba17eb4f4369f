import * as z from 'zod';
import type { FetchOptions } from '../net/fetch.ts';
import { withoutMarkup } from './html.ts';

export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}

export interface Provider {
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

const ASKED_FOR = 10;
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
  request: (q, key) => ({ params: { q, count: String(ASKED_FOR) }, headers: { 'x-subscription-token': key } }),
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
    body: JSON.stringify({ query, max_results: ASKED_FOR }),
  }),
  results: (answer) => z.object({ results: z.array(result) }).parse(answer).results,
  statuses: { 401: WRONG_KEY },
};

export const PROVIDERS = { searxng, brave, tavily };
