import { setTimeout as sleep } from 'node:timers/promises';
import type { Retry } from '../protocol/live.ts';
import { timeCapOf } from '../protocol/caps.ts';
import { formatCost, formatSpan } from '../text/format.ts';
import { perSession, type Session, type WorkContext } from './context.ts';

/** Ends work as `stopped`, not as failed. The message is a sentence for the user. */
export class CapReached extends Error {}

interface Start {
  viewer?: number;
  time: number;
  cost: number;
}

const startsOf = perSession((): { current?: Start } => ({}));

/** Caps count from an invocation's first work, and not what a resumed session spent before. */
function startOf(session: Session): Start {
  const starts = startsOf(session);
  const { viewer } = session.invocation;
  if (!starts.current || starts.current.viewer !== viewer)
    starts.current = { viewer, time: Date.now(), cost: session.state.usage.cost ?? 0 };
  return starts.current;
}

function deadlineOf(session: Session): number {
  const { invocation, state } = session;
  // A session can become unattended after hours of use, so the default counts from the turn.
  const since = invocation.maxTime === undefined ? state.turn?.node.startTime : undefined;
  return (since ?? startOf(session).time) + (timeCapOf(invocation) ?? Infinity);
}

/** For a command that nobody would be there to end. */
export function secondsLeft(session: Session): number | undefined {
  return session.invocation.unattended ? Math.max(1, Math.ceil((deadlineOf(session) - Date.now()) / 1000)) : undefined;
}

/** A sentence, once `--max-cost` or `--max-time` is used up by all of the invocation's work together. */
export function reachedCap(session: Session): string | undefined {
  const { invocation, state } = session;
  const { maxCost = Infinity } = invocation;
  const spent = (state.usage.cost ?? 0) - startOf(session).cost;
  // Sums of cents are not exact.
  if (spent >= maxCost - 1e-9) return `${formatCost(spent)} is spent, and --max-cost is ${formatCost(maxCost)}.`;
  if (Date.now() < deadlineOf(session)) return undefined;
  return `The time is up: --max-time is ${formatSpan(timeCapOf(invocation) ?? 0)}.`;
}

export function throwIfCapReached(session: Session): void {
  const reason = reachedCap(session);
  if (reason) throw new CapReached(reason);
}

/** Timers stand still while a laptop sleeps, so the clock is read this often. */
const CLOCK_MS = 10_000;

/** Waits until `retry.at`, as a countdown for the conversation `agent`. Throws `CapReached` if a cap comes first. */
export async function waitOut({ session, signal }: WorkContext, agent: string, retry: Retry): Promise<void> {
  const deadline = deadlineOf(session);
  const shown = retry.at > deadline ? { ...retry, at: deadline, endsWork: true } : retry;
  session.live({ type: 'request', agent, since: Date.now(), retry: shown });
  while (Date.now() < shown.at && !reachedCap(session))
    await sleep(Math.min(CLOCK_MS, shown.at - Date.now()), undefined, { signal });
  const reason = reachedCap(session);
  if (reason) throw new CapReached(`${reason} ${retry.reason}`);
}
