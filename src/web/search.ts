import * as z from 'zod';
import type { Invocation } from '../protocol/intents.ts';
import { oneLine } from '../text/sanitise.ts';
import { download, type Download } from './download.ts';
import { PROVIDERS, type Provider, type SearchResult } from './providers.ts';

export interface SearchService {
  provider: Provider;
  endpoint: URL;
  key: string;
  env: Invocation['env'];
}

const MOST_RESULTS = 20;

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
    return results.filter((result) => result.url).slice(0, MOST_RESULTS);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
    throw new Error(`${endpoint.host} did not answer as ${provider.name} does. Check web.provider and web.url.`);
  }
}
