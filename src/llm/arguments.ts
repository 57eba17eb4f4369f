import { parseJson } from '../text/json.ts';

/** A piece of a call's arguments, which some servers send as an object. */
export function argumentText(value: unknown): string {
  return typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
}

/** Nothing, or null, means no arguments, unless the reply stopped there. JSON that was encoded twice is unwrapped. */
export function wholeArguments(text: string, mayBeCutOff: boolean): string {
  const trimmed = text.trim();
  if (trimmed === 'null' || (!trimmed && !mayBeCutOff)) return '{}';
  const inner = trimmed.startsWith('"') ? parseJson(trimmed) : undefined;
  return typeof inner === 'string' ? inner : text;
}
