// Reading and changing a session's plan and run. Nothing here writes the plan's file: `mark` does.
import { Refusal } from '../../machines/refusal.ts';
import type { RunMove } from '../../machines/run.ts';
import type { StepMove } from '../../machines/step.ts';
import type { Draft } from '../plan/draft.ts';
import { findItem } from '../plan/items.ts';
import type { Plan, PlanStatus, Step } from '../plan/model.ts';
import { movesTo } from '../plan/moves.ts';
import type { MoveDetails } from '../plan/proposals.ts';
import { describeCheckChanges, revise, type PlanRevision } from '../plan/revise.ts';
import { type ConfirmRequest, type NodeContext, type Session, type WorkContext } from '../runtime/context.ts';
import { isBeingJudged } from '../session/run.ts';
import { oneLine } from '../text/sanitise.ts';

export function planOf({ state }: Session): Plan {
  return state.plan ?? { tasks: [] };
}

export function findStep({ state }: Session, id: string): Step | undefined {
  return findItem(state.plan, id)?.step;
}

/** The step, once any check that is running on it has ended. The user's tick can start one at any time. */
export async function stepAtRest(session: Session, id: string): Promise<Step | undefined> {
  while (isBeingJudged(session.state.run.attempts[id])) {
    await new Promise<void>((resolve) => {
      const stop = session.onEvent(() => {
        stop();
        resolve();
      });
    });
  }
  return findStep(session, id);
}

export function recordRun(session: Session, move: RunMove): void {
  session.commit({ type: 'move_run', move });
}

export function recordMoves(session: Session, id: string, moves: StepMove[], details: MoveDetails = {}): void {
  if (moves.length || details.facts) session.commit({ type: 'move_step', id, moves, ...details });
}

/** Does nothing to a step that has gone. */
export function recordStatus(session: Session, id: string, status: PlanStatus, reason?: string): void {
  const step = findStep(session, id);
  if (step) recordMoves(session, id, movesTo(step, status), reason ? { facts: { reason } } : {});
}

/** Keeps what a worker wants its step's commit to be called. */
export function noteSubject(session: Session, id: string, subject = ''): void {
  if (session.state.record.branch && oneLine(subject))
    session.commit({ type: 'step_work', id, subject: oneLine(subject) });
}

interface RedraftOptions {
  /** Who wants it, to begin a sentence with. */
  author: string;
  afresh?: boolean;
  /** Throws to refuse the whole, before the user is asked anything. */
  vet?: (revision: PlanRevision) => void;
}

async function confirmCheckChanges(
  context: WorkContext | NodeContext,
  subject: string,
  author: string,
): Promise<string> {
  // No setting waives this question: --no-confirm is about commands, and checks matter most when nobody watches.
  const request: ConfirmRequest = {
    kind: 'action',
    ruling: 'ask',
    prompt: 'Allow this change to the checks?',
    warnings: [`${author} would change what proves a step`],
    subject,
  };
  const verdict = await ('confirm' in context
    ? context.confirm(request)
    : context.session.confirm(request, context.signal));
  context.signal.throwIfAborted();
  if (verdict.status === 'approved') return verdict.approval.text;
  const reason = verdict.reason ? ` Their reason: ${verdict.reason}` : '';
  throw new Refusal(`That changes or removes a check, and the user did not allow it.${reason}\n${subject}`);
}

/** Makes a draft the plan, asking first if a check would change. Gives the ticked steps that have yet to be claimed. */
export async function redraft(
  context: WorkContext,
  written: Draft,
  { author, afresh, vet }: RedraftOptions,
): Promise<string[]> {
  // The plan's own checks are fixed for the session, so no draft can drop them.
  const draft = { ...written, checks: undefined };
  const revision = revise(context.session.state.plan, draft, Date.now(), afresh);
  vet?.(revision);
  const { checkChanges, claims } = revision;
  const approved = checkChanges.length
    ? await confirmCheckChanges(context, describeCheckChanges(checkChanges), author)
    : undefined;
  context.session.commit({ type: 'revise_plan', draft, afresh, approved });
  return claims;
}
