// What a turn outside a run owes to the session's plan: true ticks in its file, and true proofs at its end.
import type { Turn } from '../runtime/context.ts';
import { FileHold } from './file/hold.ts';
import { fileAt } from './file/plan-file.ts';
import type { Planner } from './planner.ts';
import { planOf } from './session-plan.ts';
import { placeOf } from './targets/choose.ts';

/** Gives what to call when the turn's work has ended. */
export async function beginPlanTurn(planner: Planner, turn: Turn): Promise<() => void> {
  const { session } = turn;
  const { source } = planOf(session);
  await placeOf(planner, turn).beginTurn(turn);
  const hold = source && !source.branch ? await FileHold.take(planner, source.path) : undefined;
  if (!source || typeof hold !== 'object') return () => {};
  if (hold.cutShortBy !== undefined && hold.cutShortBy !== session.id) {
    hold.abandon();
    return () => {};
  }
  // A model may have ticked the file. With no model at work, a tick is the user's own.
  return () =>
    turn.spent.requests && planOf(session).source ? hold.release(fileAt(planner, source.path)) : hold.abandon();
}

export function endPlanTurn(planner: Planner, turn: Turn): Promise<void> {
  return placeOf(planner, turn).finish(turn);
}
