import type { Retry } from '../protocol/live.ts';
import type { ModelError, ModelErrorKind } from './errors.ts';

/** Seven tries outlast a limit that is counted by the minute. */
const TRIES: Partial<Record<ModelErrorKind, number>> = {
  rate_limit: 7,
  unavailable: 5,
  cut: 5,
  unreachable: 5,
  garbled: 4,
  stalled: 2,
};
/** About half an hour, for a fault that may lie in the request, and so never pass. */
const PATIENT_TRIES = 14;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;
const SHORTEST_WAIT_MS = 100;
const LONGEST_ATTENDED_WAIT_MS = 3 * 60_000;

/** Doubles with each try. The jitter keeps agents that were refused together from coming back together. */
export function pauseAfter(tried: number): number {
  return Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (tried - 1)) * (1 - Math.random() / 10);
}

function passesInTime({ kind, details }: ModelError): boolean {
  if (kind === 'unavailable') return (details.status ?? 500) !== 500 || details.waitMs !== undefined;
  return kind === 'rate_limit' || kind === 'quota' || kind === 'unreachable';
}

/**
 * How long to wait after `tried` tries, and how many there are in all, if there is a limit. Undefined when the error
 * is to be reported. `isPatient` is for when nobody is there to try again later.
 */
export function nextTry(
  error: ModelError,
  tried: number,
  isPatient = false,
): { waitMs: number; tries?: number } | undefined {
  const usual = TRIES[error.kind] ?? 1;
  const asked = error.details.waitMs;
  // A server that keeps naming a moment's wait is not asked ten times a second all night.
  const least = tried > usual ? pauseAfter(tried - usual) : SHORTEST_WAIT_MS;
  const waitMs = Math.max(least, asked ?? pauseAfter(tried));
  if (isPatient && passesInTime(error)) return { waitMs };
  const tries = isPatient && usual > 1 && error.kind !== 'garbled' ? PATIENT_TRIES : usual;
  return tried < tries && (isPatient || waitMs <= LONGEST_ATTENDED_WAIT_MS) ? { waitMs, tries } : undefined;
}

export type RetryWait = (retry: Retry) => Promise<void>;

/** A server's rate limit, which holds back all who use it, and not only the one who was refused. */
export class SharedPause {
  private readonly waits = new Set<Retry>();

  /** Waits, and has the others wait as long. */
  async impose(retry: Retry, wait: RetryWait): Promise<void> {
    this.waits.add(retry);
    await wait(retry).finally(() => this.waits.delete(retry));
  }

  async observe(wait: RetryWait): Promise<void> {
    // The set is live, so a limit that is imposed meanwhile is waited for too.
    for (const retry of this.waits) if (retry.at > Date.now()) await wait(retry);
  }
}
