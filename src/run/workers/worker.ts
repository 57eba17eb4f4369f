import type { Step } from '../../plan/model.ts';
import type { Turn, WorkContext } from '../../runtime/context.ts';
import type { Claimant } from '../check-result.ts';
import type { PlanFile } from '../file/plan-file.ts';

/** One step of a run, in a workspace. The step itself can change at any `await`, so it is held by its id. */
export interface Assignment {
  id: string;
  file: PlanFile;
  /** With the worker's conversation and workspace. */
  turn: Turn;
  /** The same, under the step's task in the tree. */
  context: WorkContext;
}

/** Why a step was not completed. `failed` fails the step, and `stopped` leaves it open. */
export interface StepFailure {
  status: 'failed' | 'stopped';
  reason: string;
  /** For the model, should the user ask it to fix this. */
  report?: string;
}

/** `undecided` is work that ended with no word on whether the step is done. */
export type WorkEnding = { status: 'done' } | { status: 'undecided'; reason: string } | StepFailure;

/** Whoever does a step. A worker only works and says how it ended: the run proves, lands and marks. */
export interface Worker {
  readonly claimant: Claimant;
  /** Its own, in place of the user's. */
  readonly conversation?: string;
  /** Called again for the same step after a failed check, once that has been told to its conversation. */
  work(assignment: Assignment): Promise<WorkEnding>;
}

export interface Workers {
  for(step: Step): Worker;
  /** `why` tells the user why the step is theirs. */
  person(why: string): Worker;
}
