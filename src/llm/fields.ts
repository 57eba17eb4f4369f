import type { Usage } from '../protocol/messages.ts';
import { isObject, parseJson } from '../text/json.ts';

// Servers follow the APIs only roughly, so each field's type is checked as it is read.

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function stringOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The first of `values` that is a number above 0. */
export function firstPositive(...values: unknown[]): number | undefined {
  return values.find((value): value is number => typeof value === 'number' && value > 0);
}

/** Token counts, under the names of either API. llama.cpp reports its cache in `timings`. */
export function usageOf(reported: unknown, timings?: unknown): Usage | undefined {
  const usage = fieldsOf(reported);
  const input = firstPositive(usage.prompt_tokens, usage.input_tokens);
  const output = firstPositive(usage.completion_tokens, usage.output_tokens) ?? 0;
  const { cached_tokens: detailed } = fieldsOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cached = firstPositive(detailed, usage.cached_tokens, usage.prompt_cache_hit_tokens, fieldsOf(timings).cache_n);
  return input ? { input, output, cached: cached ?? 0 } : undefined;
}

/** A piece of a call's arguments, which some servers send as an object. */
export function argumentText(value: unknown): string {
  return typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
}

/** Nothing, or null, means no arguments, unless the reply stopped there. JSON that was encoded twice is unwrapped. */
export function normaliseArguments(text: string, mayBeCutOff: boolean): string {
  const trimmed = text.trim();
  if (trimmed === 'null' || (!trimmed && !mayBeCutOff)) return '{}';
  const inner = trimmed.startsWith('"') ? parseJson(trimmed) : undefined;
  return typeof inner === 'string' ? inner : text;
}
