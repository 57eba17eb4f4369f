// Most servers cache a repeated prefix unasked. Claude does so only up to a mark, and OpenAI's fleet needs a key to route by.
import type { Server } from './server.ts';
import type { ModelRequest, TokenCounts } from './transport.ts';

export const CACHE_MARK = { type: 'ephemeral' } as const;

const isClaude = (model: string): boolean => /claude/i.test(model);

/**
 * `automatic` is one mark on the request, which the server moves itself, so that the messages never change. `moving` is
 * marks on the newest messages, for gateways that lack that. Either way the system prompt has one of its own.
 */
export function cacheMarksOf({ api, model, quirks }: ModelRequest): 'automatic' | 'moving' | undefined {
  if (quirks.has('noCacheMarks') || (api !== 'anthropic' && !isClaude(model))) return undefined;
  return quirks.has('movingCacheMarks') ? 'moving' : 'automatic';
}

export function withCacheMark<Part extends object>(parts: Part[]): Part[] {
  return parts.map((part, index) => (index === parts.length - 1 ? { ...part, cache_control: CACHE_MARK } : part));
}

/** Above the size below which Claude caches nothing. */
const UNCACHED_TOKENS = 5000;

/** A gateway may drop the request's own mark without a word. Only the counts show that. */
export function ignoredCacheMark({ model }: ModelRequest, { input, cached, written = 0 }: TokenCounts): boolean {
  return isClaude(model) && input - cached - written > UNCACHED_TOKENS;
}

/** Strict servers refuse a field that they don't know, so chat completions carry a key only where it has a use. */
export function takesCacheKey({ url }: Server, api: Server['api'], model: string): boolean {
  const isKnownHost = /(?:^|\.)(?:openai\.com|azure\.com|openrouter\.ai|mistral\.ai)$/.test(url.hostname);
  return api === 'responses' || isKnownHost || /(?:^|\/)(?:gpt-|o)\d/.test(model);
}
