import type { StepFailure } from './workers/worker.ts';

export const TRIES = 3;

/** A model gets its failed checks back to fix, and its tries are counted. Anybody else's failed check fails the step. */
export type Claimant = 'model' | 'user' | 'run';

/** What came of a claim that a step is done. */
export interface CheckResult {
  id: string;
  /** `missed` has tries left. `unchecked` is a check that gave no verdict: declined, not allowed or interrupted. */
  outcome: 'completed' | 'verified' | 'missed' | 'failed' | 'unchecked';
  /** How the check's command ended, such as `exit 1`. */
  cause?: string;
  /** Which of the model's tries this miss was. */
  attempt?: number;
  /** For the model, with the check's output. */
  report: string;
}

export function isDone({ outcome }: CheckResult): boolean {
  return outcome === 'completed' || outcome === 'verified';
}

export function failureOf(result: CheckResult): StepFailure | undefined {
  if (isDone(result)) return undefined;
  if (result.outcome === 'unchecked')
    return { status: 'stopped', reason: `Its check gave no verdict (${result.cause}).` };
  return { status: 'failed', reason: `Its check did not pass (${result.cause}).` };
}

/** For a node that names the step already. */
export function summaryOf({ outcome, attempt }: CheckResult): string {
  if (outcome === 'missed' || outcome === 'failed')
    return `check failed${attempt ? ` (try ${attempt} of ${TRIES})` : ''}`;
  return { completed: 'done', verified: 'verified', unchecked: 'not checked' }[outcome];
}
