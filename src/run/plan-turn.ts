// What a turn outside a run owes to the session's plan: true ticks in its file, and true proofs at its end.
import { stepsOf } from '../plan/items.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { warn } from '../runtime/notices.ts';
import { FileHold } from './file/hold.ts';
import { fileAt } from './file/plan-file.ts';
import { baselineOf } from './proof/baseline.ts';
import { recordBreak, runStandingChecks, standingChecksOf } from './proof/standing.ts';
import { planOf } from './session-plan.ts';

/** Runs the standing checks that files have changed under since their last run. */
async function lastRoundInPlace(turn: Turn): Promise<void> {
  const { session } = turn;
  if (!standingChecksOf(planOf(session)).size) return;
  if (turn.signal.aborted)
    return warn(session, 'The standing checks were not run again, so a double tick may be out of date.');
  for (const found of await runStandingChecks(turn)) recordBreak(turn, found);
}

/** With nobody there, a step that is done but not proved is a reason not to exit 0. */
export function withWhatNeedsAPerson(session: Session, ending: Ending): Ending {
  const doubtful = planOf(session)
    .tasks.flatMap(stepsOf)
    .filter(({ proof }) => proof === 'broken' || proof === 'tests_changed');
  if (ending.status !== 'completed' || !session.invocation.unattended || !doubtful.length) return ending;
  return { status: 'stopped', reason: `Done, but not proved: ${doubtful.map(({ id }) => id).join(', ')}.` };
}

/** Gives what to call when the turn's work has ended. */
export async function beginPlanTurn(turn: Turn): Promise<() => void> {
  const { session, workspace } = turn;
  const { source } = planOf(session);
  // Before the model can act, so that only the user's changes count as theirs.
  if (baselineOf(session).isWatching(workspace)) await baselineOf(session).look(turn, null);
  const hold = source && !source.branch ? await FileHold.take(session, source.path) : undefined;
  if (!source || typeof hold !== 'object') return () => {};
  if (hold.cutShortBy !== undefined && hold.cutShortBy !== session.id) {
    hold.abandon();
    return () => {};
  }
  // A model may have ticked the file. With no model at work, a tick is the user's own.
  return () =>
    turn.spent.requests && planOf(session).source ? hold.release(fileAt(session, source.path)) : hold.abandon();
}

export async function endPlanTurn(turn: Turn): Promise<void> {
  const baseline = baselineOf(turn.session);
  if (!baseline.isWatching(turn.workspace)) return;
  // Also after an interrupt, or the model's changes would later pass for the user's.
  await baseline.look({ ...turn, signal: new AbortController().signal }, null);
  await lastRoundInPlace(turn);
  baseline.rest(turn.workspace);
}
