import { UsageError } from '../text/errors.ts';

const SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };

/** In milliseconds. */
export function parseAge(age: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(age.trim()) ?? [];
  const seconds = unit && Object.entries(SECONDS).find(([name]) => `${name}s`.startsWith(unit))?.[1];
  if (!seconds)
    throw new UsageError(`"${age}" is not an age. Give a number and s, m (minutes), h, d or w, such as 30d.`);
  return Number(amount) * seconds * 1000;
}
