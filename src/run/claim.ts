// A claim that a step is done: how it is opened, and what is recorded when it does not hold.
import { Refusal } from '../../machines/refusal.ts';
import { checksOf } from '../plan/checks.ts';
import { findItem } from '../plan/items.ts';
import type { Proof, Step } from '../plan/model.ts';
import { moved } from '../plan/moves.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import type { ChangedFile } from './proof/changed-tests.ts';
import { findStep, planOf, recordMoves, recordRun, recordStatus } from './session-plan.ts';

export const TRIES = 3;

const HONEST_WAY_OUT =
  "Don't weaken tests or fake results. If the check is wrong or can't be met, marking the step BLOCKED with a reason is a good answer.";

/** A model gets its failed checks back to fix, and its tries are counted. Anybody else's failed check fails the step. */
export type Claimant = 'model' | 'user' | 'run';

export interface Claim {
  context: WorkContext;
  /** As it was when it was claimed. */
  step: Step;
  claimant: Claimant;
  /** The claimant's own words about the work. */
  note?: string;
  /** The commit that its work was on, if that has since been put on top of other steps. */
  overtakenAt?: string;
}

/** What lets a step land. */
export interface Evidence {
  /** The commands that passed, as they ran. The step's own comes first. */
  checks: string[];
  proof?: Proof;
  testsChanged?: ChangedFile[];
}

/** What keeps a step from landing. */
export interface Objection {
  /**
   * `no_verdict` is a check that was declined, not allowed or interrupted. `tests` is a check that passes only with
   * changed tests. `moved_on` is work that no longer fits the branch, on which others have landed.
   */
  kind: 'failed' | 'no_verdict' | 'tests' | 'moved_on';
  /** A few words for the user, such as `exit 1`. */
  cause: string;
  /** For the model. */
  report: string;
  /** The step's own check as it ran. */
  check?: string;
  wasRed?: boolean;
}

export interface CheckResult {
  id: string;
  /** `missed` goes back to the worker. */
  outcome: 'completed' | 'verified' | 'tests_changed' | 'missed' | 'failed' | 'no_verdict';
  cause?: string;
  /** Which of the model's tries this miss was. */
  attempt?: number;
  /** For the model, with the check's output. */
  report: string;
}

/** What came of the latest claim of each step, until a run takes it. A model claims in mid-work, out of the run's sight. */
export const lastResultsOf = perSession(() => new Map<string, CheckResult>());

export function isDone({ outcome }: CheckResult): boolean {
  return outcome === 'completed' || outcome === 'verified' || outcome === 'tests_changed';
}

/** For a node that names the step already. */
export function summaryOf({ outcome, attempt }: CheckResult): string {
  if (outcome === 'missed' || outcome === 'failed')
    return `check failed${attempt ? ` (try ${attempt} of ${TRIES})` : ''}`;
  return {
    completed: 'done',
    verified: 'verified',
    tests_changed: 'done, with tests changed',
    no_verdict: 'not checked',
  }[outcome];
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
export function openClaim(context: WorkContext, id: string, claimant: Claimant, note?: string): Claim {
  const step = findStep(context.session, id);
  if (!step) throw new Refusal(`There is no step ${id}.`);
  moved(step, ['CLAIM'], { time: Date.now() });
  recordRun(context.session, { type: 'CLAIM', id, hasCheck: true });
  return { context: { ...context, stepId: id }, step, claimant, note };
}

function leaveOpen({ context: { session }, step }: Claim, { cause, report }: Objection): CheckResult {
  const { id } = step;
  recordRun(session, { type: 'ABANDON', id });
  if (findStep(session, id)?.state === 'checking') {
    recordMoves(session, id, ['ABANDON']);
    recordStatus(session, id, step.status);
  }
  return {
    id,
    outcome: 'no_verdict',
    cause,
    report: `Step ${id} stays open, since its check gave no verdict. ${report}`,
  };
}

/** Records a claim that did not hold, and says what the claimant is to do next. */
export function rejectClaim(claim: Claim, objection: Objection): CheckResult {
  if (objection.kind === 'no_verdict') return leaveOpen(claim, objection);
  const {
    context: { session },
    step,
    claimant,
  } = claim;
  const { kind, cause, report, check = step.check, wasRed } = objection;
  const { id } = step;
  // Being asked about changed tests never uses up the last try, or the model could not answer.
  const isFree = kind === 'tests' && triesLeft(session, { id, check }) === 1;
  const isCommandToRepeat = kind === 'moved_on' && step.run !== null;
  recordRun(session, {
    type: 'MISS',
    id,
    check,
    isFree: isFree || claimant !== 'model',
    isWarned: kind === 'tests' || undefined,
    wasRed,
  });
  const left = claimant === 'model' ? triesLeft(session, { id, check }) : Number(isCommandToRepeat);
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
  return { id, outcome, cause, attempt: TRIES - left, report: `${report}\n${next} ${HONEST_WAY_OUT}` };
}
