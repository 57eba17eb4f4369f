import type { Settings } from '../config/settings.ts';
import { isLocal } from '../net/address.ts';
import type { Server } from './server.ts';
import type { TokenCounts } from './transport.ts';

/** Dollars for a million tokens. `written` is for tokens that go into the cache. */
export type Price = NonNullable<Settings['price']> & { written?: number };

/** Dollars for one request. */
export type Tariff = (counts: TokenCounts) => number;

export function tariffOf({ input, output, cached = input, written = input }: Price): Tariff {
  return (counts) => {
    const stored = counts.written ?? 0;
    const fresh = Math.max(0, counts.input - counts.cached - stored);
    return (fresh * input + counts.cached * cached + stored * written + counts.output * output) / 1e6;
  };
}

/** Models that only their maker runs, and so cost the same through any gateway. Others may be the user's own copy. */
const HOSTED_ONLY = /^(?:claude-|gpt-\d|o\d|gemini-|grok-|deepseek-(?:chat|reasoner)$|\w+stral-[\w-]*latest$)[^:]*$/i;

/** What the bundled list lacks, from Anthropic's page of prices. A row can go once the list has it. */
const UNLISTED = new Map<string, Price>([
  ['claude-opus-5-6', { input: 4, written: 5, cached: 0.2, output: 20 }],
  // Its prices for the cache are taken to be Sonnet 5.5's, as the other two are.
  ['claude-sonnet-5-6', { input: 2, written: 2.5, cached: 0.1, output: 10 }],
  ['claude-fable-5-2', { input: 8, written: 10, cached: 0.2, output: 40 }],
  ['claude-mythos-5-2', { input: 8, written: 10, cached: 0.2, output: 40 }],
  ['claude-mythos-5-1', { input: 10, written: 12.5, cached: 0.25, output: 50 }],
  ['claude-mythos-5', { input: 10, written: 12.5, cached: 1, output: 50 }],
]);
const UNLISTED_WINDOW = 1_000_000;

/** What the bundled price list knows of a model on a server. */
export async function lookUpModel(
  server: Server,
  name: string,
): Promise<{ tariff: Tariff; window?: number } | undefined> {
  const bare = name.slice(name.lastIndexOf('/') + 1);
  const byAddress = isLocal(server.url) ? [] : [name, bare].map((id) => ({ id, providerApiUrl: server.address }));
  // Routers write Claude's versions with a dot, and Anthropic with a hyphen.
  const makersName = bare.startsWith('claude') ? bare.replaceAll('.', '-') : bare;
  const byName = HOSTED_ONLY.test(bare) ? [{ id: makersName }] : [];
  for (const { id, ...options } of [...byAddress, ...byName]) {
    const { calcPrice } = await import('@pydantic/genai-prices');
    const found = calcPrice({ input_tokens: 1, output_tokens: 1 }, id, options);
    if (!found) continue;
    const tariff: Tariff = ({ input, output, cached, written = 0 }) => {
      // The library throws if the parts come to more than the whole.
      const tokens = { input_tokens: Math.max(input, cached + written), output_tokens: output };
      const cache = { cache_read_tokens: cached, cache_write_tokens: written };
      return calcPrice({ ...tokens, ...cache }, id, options)?.total_price ?? 0;
    };
    // Some of Google's own entries lack the window, which a router's entry for the same model has.
    const entry = found.model.context_window
      ? found
      : calcPrice({}, `${found.provider.id}/${bare}`, { providerId: 'openrouter' });
    return { tariff, window: entry?.model.context_window };
  }
  const price = UNLISTED.get(makersName);
  return price && { tariff: tariffOf(price), window: UNLISTED_WINDOW };
}
