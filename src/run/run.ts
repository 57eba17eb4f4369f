// `wilk run`: hands each step that may start to its worker, and sends what the worker makes along the line.
import type { Semaphore } from '../exec/semaphore.ts';
import { describePlan } from '../plan/describe.ts';
import type { Item } from '../plan/items.ts';
import type { Ending, Turn } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { wholeText } from '../text/sanitise.ts';
import { withAssignment } from './assign.ts';
import { checksFor, isDone, type ClaimResult, type Claimant } from './attempt.ts';
import type { Target } from './candidate.ts';
import { readEdits } from './file/edits.ts';
import type { PlanFile } from './file/plan-file.ts';
import { claimStep, claimSteps } from './line.ts';
import type { Planner } from './planner.ts';
import type { Schedule } from './schedule.ts';
import { findStep, planOf, recordRun, stepAtRest } from './session-plan.ts';
import {
  failureOf,
  type Assignment,
  type StepFailure,
  type WorkEnding,
  type Worker,
  type Workers,
} from './workers/worker.ts';

/** One launch of `wilk run`. */
export interface PlanRun {
  planner: Planner;
  turn: Turn;
  file: PlanFile;
  schedule: Schedule;
  workers: Workers;
  target: Target;
  /** Held while an edit to the file is taken in. */
  editing: Semaphore;
  /** Each `run:` that the file had when the run began, by its step's id. One that came later may be a model's. */
  commands: ReadonlyMap<string, string>;
  /** On a branch, the steps that the user has ticked in the file. Each is claimed with no work. */
  ticked: Set<string>;
  /** What came of each step's latest claim. A model claims in mid-work, out of the run's sight. */
  results: Map<string, ClaimResult>;
  /** What ends each step that is at work. */
  controllers: Map<string, AbortController>;
  /** What the latest `run:` printed, and who was told. A later step may be about it, as "fix what the linter found" is. */
  lastOutput?: { text: string; conversation: string };
}

/** Keeps as many steps at work as the schedule allows, until it has none left. */
export async function runPlan(run: PlanRun): Promise<Ending> {
  const { planner, turn, schedule, target } = run;
  const working = new Set<Promise<void>>();
  const start = (item: Item): void => {
    const job = withAssignment(run, item, workOnStep)
      .then((failure) => schedule.finish(item, failure))
      .finally(() => working.delete(job));
    working.add(job);
  };
  recordRun(turn.session, { type: 'START' });
  planner.run = run;
  try {
    for (;;) {
      turn.signal.throwIfAborted();
      if (!schedule.hasStopped) await takeInEdits(run, turn, 'run');
      for (let item = schedule.next(); item; item = schedule.next()) start(item);
      if (!working.size) break;
      await Promise.race(working);
    }
    if (planner.branch) await target.finish(turn);
    return schedule.ending();
  } finally {
    await Promise.allSettled(working);
    planner.run = undefined;
    recordRun(turn.session, { type: 'END' });
  }
}

/** For a worker that has stopped with no claim. Its check decides only if there is work for it to judge. */
async function withoutClaim(
  assignment: Assignment,
  said: string | undefined,
  wasReminded: boolean,
): Promise<'claim' | 'remind' | 'person' | StepFailure> {
  const { id, run, turn } = assignment;
  const { session } = turn;
  const hasChanges = await run.target.hasChanges(turn);
  if (hasChanges && checksFor(session, id).length) return 'claim';
  if (!wasReminded && (!hasChanges || session.invocation.unattended)) return 'remind';
  return hasChanges
    ? 'person'
    : { status: 'blocked', reason: wholeText(said ?? '') || 'Its worker stopped with no word, and changed nothing.' };
}

/** Has the worker work, and claims the step for it, until the step is settled. Gives why, if it is not done. */
export async function workOnStep(assignment: Assignment, first: Worker): Promise<StepFailure | undefined> {
  const { id, run, turn, context } = assignment;
  const { planner, results } = run;
  const { session } = turn;
  // A check of its task's work needs no worker unless it fails.
  let skipsWorker =
    findStep(session, id)?.isCheckOnly === true && assignment.learnt === undefined && !planner.branch?.reopened.has(id);
  for (let worker = first, wasReminded = false; ; skipsWorker = false) {
    results.delete(id);
    const ended: WorkEnding = run.ticked.delete(id) || skipsWorker ? { status: 'done' } : await worker.work(assignment);
    if (ended.status !== 'done' && ended.status !== 'undecided') return ended;
    const claimedBefore = results.get(id);
    await takeInEdits(run, turn, worker.claimant);
    const step = await stepAtRest(session, id);
    // It may have been claimed already: by the plan tool, a fence, a tick in the file or Space.
    let result = results.get(id);
    if (step?.status === 'COMPLETED' || !step) return undefined;
    if (step.status === 'FAILED' || step.status === 'BLOCKED' || result?.outcome === 'no_verdict')
      return result && failureOf(result);
    if (step.run !== assignment.command) return { status: 'stopped', reason: 'Its command was changed while it ran.' };

    const isUnclaimed = ended.status === 'undecided' && (!result || result === claimedBefore);
    const next = !isUnclaimed
      ? 'claim'
      : worker.claimant === 'model'
        ? await withoutClaim(assignment, ended.said, wasReminded)
        : 'person';
    if (typeof next === 'object') return next;
    if (next === 'person' && ended.status === 'undecided') worker = run.workers.person(ended.reason);
    if (next === 'remind') {
      wasReminded = true;
      tellModel(
        turn,
        `Step ${id} is not done, and is still open. Finish it and claim it, or say that it is BLOCKED and why.`,
      );
    }
    if (next !== 'claim') continue;
    // A tick in the file has just made a claim for it. Any older claim was of files that may have changed since.
    if (!result || result === claimedBefore) {
      result = await claimStep(planner, context, id, worker.claimant, ended.said);
      if ((worker.claimant === 'model' && !skipsWorker) || !isDone(result)) tellModel(turn, result.report);
    }
    if (result.outcome !== 'missed') return isDone(result) ? undefined : failureOf(result);
  }
}

/** Takes in what somebody else has changed in the file. Whoever that was, a new tick runs its check. */
async function takeInEdits(run: PlanRun, turn: Turn, claimant: Claimant): Promise<void> {
  const { file, planner } = run;
  const ticked = await run.editing.run(() => readEdits(turn, file));
  if (!ticked) return;
  // On a branch a step is claimed in a worktree of its own, when its turn comes.
  for (const id of planner.branch ? ticked : []) run.ticked.add(id);
  const reports = (await claimSteps(planner, turn, planner.branch ? [] : ticked, claimant)).map(({ report }) => report);
  tellModel(turn, [`${file.name} was edited.`, ...reports, describePlan(planOf(turn.session))].join('\n'));
}
