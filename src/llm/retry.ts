import type { FaultKind, ModelFault } from './fault.ts';

/** Seven tries outlast a limit that is counted by the minute. */
const TRIES: Partial<Record<FaultKind, number>> = { rate_limit: 7, unavailable: 5, cut: 5, unreachable: 5, stalled: 2 };
const FIRST_WAIT_MS = 1000;
const SHORTEST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3 * 60_000;

/** How long to wait after `tried` tries, and how many there are in all. Undefined when the fault is to be reported. */
export function nextTry({ kind, facts }: ModelFault, tried: number): { waitMs: number; tries: number } | undefined {
  const tries = TRIES[kind] ?? 1;
  // The jitter keeps agents that were refused together from coming back together.
  const waitMs = facts.waitMs ?? FIRST_WAIT_MS * 2 ** (tried - 1) * (1 - Math.random() / 10);
  return tried < tries && waitMs <= LONGEST_WAIT_MS ? { waitMs: Math.max(SHORTEST_WAIT_MS, waitMs), tries } : undefined;
}
