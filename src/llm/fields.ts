import { isObject, parseJson } from '../text/json.ts';
import type { TokenCounts } from './transport.ts';

// Servers follow the APIs only roughly, so each field's type is checked as it is read.

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function fieldListOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function stringOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The first of `values` that is a number above 0. */
export function firstPositive(...values: unknown[]): number | undefined {
  return values.find((value): value is number => typeof value === 'number' && value > 0);
}

const XAI_TICKS_PER_DOLLAR = 1e10;

/** The server's own figure. With the user's own key for a provider, OpenRouter's `cost` is only its fee. */
function costOf({ cost, estimated_cost: estimate, cost_in_usd_ticks: ticks, ...usage }: Fields): number | undefined {
  const upstream = usage.is_byok === true ? firstPositive(fieldsOf(usage.cost_details).upstream_inference_cost) : 0;
  const own = [cost, fieldsOf(cost).total_cost, estimate, typeof ticks === 'number' && ticks / XAI_TICKS_PER_DOLLAR];
  const figure = own.find((value): value is number => typeof value === 'number' && value >= 0);
  return figure === undefined ? undefined : figure + (upstream ?? 0);
}

/** Token counts, under the names of either API. llama.cpp reports its cache in `timings`. */
export function usageOf(reported: unknown, timings?: unknown): TokenCounts | undefined {
  const usage = fieldsOf(reported);
  const input = firstPositive(usage.prompt_tokens, usage.input_tokens);
  if (!input) return undefined;
  // Gemini and xAI leave reasoning out of the output's count, but charge for it.
  const rest = Number(usage.total_tokens) - input;
  const output = Math.max(firstPositive(usage.completion_tokens, usage.output_tokens) ?? 0, firstPositive(rest) ?? 0);
  const details = fieldsOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cached = firstPositive(
    details.cached_tokens,
    usage.cached_tokens,
    usage.prompt_cache_hit_tokens,
    fieldsOf(timings).cache_n,
  );
  const written = firstPositive(details.cache_write_tokens, usage.cache_creation_input_tokens);
  return { input, output, cached: cached ?? 0, written, cost: costOf(usage) };
}

/** A piece of a call's arguments, which some servers send as an object. */
export function argumentText(value: unknown): string {
  return typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
}

/**
 * Nothing, or null, means no arguments. JSON that was encoded twice is unwrapped. A call that the reply stopped in gets
 * none that parse, since some servers close its JSON themselves.
 */
export function normaliseArguments(text: string, mayBeCutOff: boolean): string {
  if (mayBeCutOff) return '';
  const trimmed = text.trim();
  if (trimmed === 'null' || !trimmed) return '{}';
  const inner = trimmed.startsWith('"') ? parseJson(trimmed) : undefined;
  return typeof inner === 'string' ? inner : text;
}
