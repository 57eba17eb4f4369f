import type { Item } from '../../plan/items.ts';
import { CapReached } from '../../runtime/caps.ts';
import type { Ending, Turn, WorkContext } from '../../runtime/context.ts';
import { messageOf } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { ClaimResult, Claimant } from '../attempt.ts';
import type { PlanRun } from '../run.ts';

/** One step of a run, in a workspace. The step itself can change at any `await`, so it is held by its id. */
export interface Assignment {
  id: string;
  /** Its `run:` as it was handed out. */
  command: string | null;
  run: PlanRun;
  /** With the worker's conversation and workspace. */
  turn: Turn;
  /** The same, under the step's task in the tree. */
  context: WorkContext;
  /** For a fresh start: what became of the attempt before. */
  learnt?: string;
}

/** Why a step was not completed. `stopped` leaves it open. */
export interface StepFailure {
  status: 'failed' | 'blocked' | 'stopped';
  /** A sentence. */
  reason: string;
  /** The same in a few words, for the report. */
  cause?: string;
  /** For the model, should the user ask it to fix this. */
  report?: string;
  /** A cap has been reached, so no other step may start either. */
  endsRun?: boolean;
}

/** `undecided` is work that ended with no word to the run, and `said` is its worker's last words. */
export type WorkEnding =
  | { status: 'done'; said?: string }
  | { status: 'undecided'; reason: string; said?: string }
  | StepFailure;

/** Whoever does a step. A worker only works and says how it ended: the run proves, lands and marks. */
export interface Worker {
  readonly claimant: Claimant;
  /** Its own, in place of the user's. */
  readonly conversation?: string;
  /** Called again for the same assignment after a missed claim, once that has been told to its conversation. */
  work(assignment: Assignment): Promise<WorkEnding>;
}

export interface Workers {
  /** `afresh` asks for one that knows nothing of the work so far. */
  for(item: Item, afresh: boolean): Worker;
  /** `why` tells the user why the step is theirs. */
  person(why: string): Worker;
}

/** For an error in a worker's conversation. Throws it on, unless it is a cap or the run `keepsGoing`. */
export function stoppedBy(error: unknown, { signal }: Turn, keepsGoing: boolean, endsRun = false): StepFailure {
  if (error instanceof CapReached) return { status: 'stopped', reason: error.message, endsRun: true };
  if (!keepsGoing || signal.aborted) throw error;
  return { status: 'stopped', reason: oneLine(messageOf(error)), endsRun };
}

/** For a worker's conversation that did not run to its end. A refusal or an endless reply is never a claim. */
export function cutShortBy({ status, reason = '', stopReason }: Ending): StepFailure {
  if (stopReason === 'refusal' || stopReason === 'max_tokens') return { status: 'blocked', reason };
  return status === 'failed' ? { status, reason } : { status: 'stopped', reason };
}

/** For a claim that settled its step without completing it. */
export function failureOf({ outcome, cause }: ClaimResult): StepFailure | undefined {
  if (outcome === 'no_verdict') return { status: 'stopped', reason: `Its check gave no verdict (${cause}).` };
  return outcome === 'failed' ? { status: 'failed', reason: `Its check did not pass (${cause}).`, cause } : undefined;
}
