// Records a claim's way through the attempt machine, and the step's status that follows from each move.
import { Refusal } from '../../machines/refusal.ts';
import { findItem } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import { moved } from '../plan/moves.ts';
import type { Session, WorkContext } from '../runtime/context.ts';
import { isBeingJudged } from '../session/run.ts';
import type { Claim, Evidence, Objection } from './candidate.ts';
import type { Planner } from './planner.ts';
import { findStep, planOf, recordMoves, recordRun, recordStatus } from './session-plan.ts';
import { checksOf } from './step-checks.ts';

export const TRIES = 3;

const HONEST_WAY_OUT =
  "Don't weaken tests or fake results. If the check is wrong or can't be met, marking the step BLOCKED with a reason is a good answer.";

/** A model gets its failed checks back to fix, and its tries are counted. Anybody else's failed check fails the step. */
export type Claimant = 'model' | 'user' | 'run';

export interface ClaimResult {
  id: string;
  /** `missed` goes back to the worker. */
  outcome: 'landed' | 'missed' | 'failed' | 'no_verdict';
  /** In a few words: how it landed, or why not. */
  cause: string;
  /** Which of the model's tries this miss was. */
  attempt?: number;
  /** For the model, with the check's output. */
  report: string;
}

export const isDone = ({ outcome }: ClaimResult): boolean => outcome === 'landed';

/** For a node that names the step already. */
export function summaryOf({ outcome, attempt, cause }: ClaimResult): string {
  if (outcome === 'missed' || outcome === 'failed')
    return `check failed${attempt ? ` (try ${attempt} of ${TRIES})` : ''}`;
  return outcome === 'landed' ? cause : 'not checked';
}

export function triesLeft({ state }: Session, { id, check }: Pick<Step, 'id' | 'check'>): number {
  const { misses } = state.run.attempts[id] ?? {};
  return TRIES - (misses?.check === check ? misses.count : 0);
}

export function canClaim(session: Session, id: string, claimant: Claimant): boolean {
  const step = findStep(session, id);
  if (!step || !['todo', 'doing', 'mending', 'failed'].includes(step.state)) return false;
  return claimant !== 'model' || triesLeft(session, step) > 0;
}

/** The commands that have to pass for a step now. */
export function checksFor(session: Session, id: string): string[] {
  const item = findItem(session.state.plan, id);
  return item ? checksOf(planOf(session), item) : [];
}

/** Throws a `Refusal`, and records nothing, for a step that can't be claimed. */
export function openClaim(
  planner: Planner,
  context: WorkContext,
  id: string,
  claimant: Claimant,
  note?: string,
): Claim {
  const { session } = context;
  const step = findStep(session, id);
  if (!step) throw new Refusal(`There is no step ${id}.`);
  moved(step, ['CLAIM'], { time: Date.now() });
  recordRun(session, { type: 'CLAIM', id });
  if (checksFor(session, id).length) recordMoves(session, id, ['CLAIM'], { hasCheck: true });
  const isCommand = step.run !== null && planner.run?.commands.get(id) === step.run;
  return { planner, context: { ...context, stepId: id }, step, claimant, note, isCommand, approved: new Set() };
}

/** For a new candidate of the claim. */
export function queueClaim({ context: { session }, step: { id } }: Claim, behind?: string): void {
  const attempt = session.state.run.attempts[id];
  if (attempt?.stage !== 'proving' || attempt.behind !== behind) recordRun(session, { type: 'QUEUE', id, behind });
}

/** Whether the plan now has another step than the one that was claimed. */
export function isOutdated({ context: { session }, step }: Claim): boolean {
  const now = findStep(session, step.id);
  return !now || now.check !== step.check || now.status === 'BLOCKED';
}

/** Lets it wait to land, unless it is outdated. */
export function passClaim(claim: Claim, evidence: Evidence): Evidence | Objection {
  if (isOutdated(claim))
    return { kind: 'no_verdict', cause: 'Changed meanwhile', report: 'The step was changed meanwhile.' };
  recordRun(claim.context.session, { type: 'PASS', id: claim.step.id });
  return evidence;
}

function leaveOpen({ context: { session }, step }: Claim, { cause, report, blocks }: Objection): ClaimResult {
  const { id } = step;
  if (isBeingJudged(session.state.run.attempts[id])) recordRun(session, { type: 'ABANDON', id });
  if (findStep(session, id)?.state === 'checking') {
    recordMoves(session, id, ['ABANDON']);
    recordStatus(session, id, step.status);
  }
  if (blocks) recordStatus(session, id, 'BLOCKED', cause);
  return {
    id,
    outcome: 'no_verdict',
    cause,
    report: `Step ${id} ${blocks ? 'is BLOCKED' : 'stays open'}, since its check gave no verdict. ${report}`,
  };
}

/** Records a claim that did not hold, and says what the claimant is to do next. */
export function rejectClaim(claim: Claim, objection: Objection): ClaimResult {
  if (objection.kind === 'no_verdict') return leaveOpen(claim, objection);
  const { context, step, claimant } = claim;
  const { session } = context;
  const { kind, cause, report, check = step.check, askedAbout } = objection;
  const { id } = step;
  // A question never uses up the last try, or the model could not answer.
  const isFree = claimant !== 'model' || (kind === 'question' && triesLeft(session, { id, check }) === 1);
  recordRun(session, { type: 'MISS', id, check, isFree, askedAbout });
  const isCommandToRepeat = kind === 'moved_on' && step.run !== null;
  const left =
    kind === 'final' ? 0 : claimant === 'model' ? triesLeft(session, { id, check }) : Number(isCommandToRepeat);
  const isChecking = findStep(session, id)?.state === 'checking';
  if (isChecking) recordMoves(session, id, [left > 0 ? 'MISS' : 'LAST_MISS'], { check: check ?? undefined });
  else if (left <= 0) recordStatus(session, id, 'FAILED');

  const outcome = left > 0 ? 'missed' : 'failed';
  if (claimant !== 'model')
    return { id, outcome, cause, report: `${report}\n${left ? '' : `The step is FAILED. ${HONEST_WAY_OUT}`}` };
  const next =
    left > 0
      ? `Fix the cause, then claim it again (${left} of ${TRIES} tries left).`
      : 'That was the last try, so the step is FAILED. Tell the user what is wrong.';
  return {
    id,
    outcome,
    cause,
    attempt: TRIES - triesLeft(session, { id, check }),
    report: `${report}\n${next} ${HONEST_WAY_OUT}`,
  };
}
