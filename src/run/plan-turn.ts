// What a turn outside a run owes to the session's plan: true ticks in its file, and true proofs at its end.
import { stepsLeft } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import type { Ending, Session, Turn, WorkContext } from '../runtime/context.ts';
import { FileHold } from './file/hold.ts';
import { fileAt } from './file/plan-file.ts';
import { baselineOf } from './proof/baseline.ts';
import { recordBreak, runStandingChecks } from './proof/standing.ts';
import { noteWording } from './proof/step-text.ts';
import { testFilesNamedBy } from './proof/test-filter.ts';
import { planOf } from './session-plan.ts';

function testsOfOpenSteps(context: WorkContext): string[] {
  const checks = stepsLeft(planOf(context.session)).flatMap(({ check }) => check ?? []);
  return [...new Set(checks)].flatMap((check) => testFilesNamedBy(context, check));
}

/** Starts to watch the tests once the model has made or changed a plan, which was `before`. */
export async function watchModelPlan(context: WorkContext, before: Plan, afresh: boolean): Promise<void> {
  const { session, workspace } = context;
  const baseline = baselineOf(session);
  if (!stepsLeft(before).length) {
    noteWording(session);
    if (afresh) baseline.forgetFinished();
  }
  if (!planOf(session).tasks.some(({ steps }) => steps.some(({ check }) => check !== null))) return;
  if (!baseline.hasSeen(workspace)) await baseline.look(context, null);
  await baseline.keepIgnored(context, testsOfOpenSteps(context));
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
  noteWording(session);
  // Before the model can act, so that only the user's changes count as theirs.
  const baseline = baselineOf(session);
  if (baseline.isWatching(workspace)) {
    await baseline.look(turn, null);
    if (!stepsLeft(planOf(session)).length) baseline.markFinished(workspace);
    await baseline.keepIgnored(turn, testsOfOpenSteps(turn));
  }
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
  for (const found of await runStandingChecks(turn)) recordBreak(turn, found);
  baseline.rest(turn);
}
