// Running a plan, top to bottom: schedule, work, prove, land, mark. The detail of each stage is in a file of its own.
import { describePlan } from '../plan/describe.ts';
import type { Item } from '../plan/items.ts';
import type { Ending, Turn, WorkContext } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { withAssignment, type PlanRun } from './assign.ts';
import { putOnTip, withOthersWork } from './branch/commit.ts';
import { guardTip } from './branch/guard.ts';
import {
  canClaim,
  checksFor,
  isDone,
  lastResultsOf,
  openClaim,
  rejectClaim,
  type CheckResult,
  type Claimant,
} from './claim.ts';
import { readEdits } from './file/edits.ts';
import { land } from './land.ts';
import { mark } from './mark.ts';
import { prove } from './prove.ts';
import { planOf, recordRun, stepAtRest } from './session-plan.ts';
import { contextOfStep } from './subtasks.ts';
import { failureOf, type Assignment, type StepFailure, type WorkEnding, type Worker } from './workers/worker.ts';

/** `wilk run`: keeps as many steps at work as the schedule allows, until it has none left. */
export async function runPlan(run: PlanRun): Promise<Ending> {
  const { turn, schedule } = run;
  const working = new Set<Promise<void>>();
  const start = (item: Item): void => {
    const job = withAssignment(run, item, (assignment, worker) => work(run, assignment, worker))
      .then((failure) => schedule.finish(item, failure))
      .finally(() => working.delete(job));
    working.add(job);
  };
  recordRun(turn.session, { type: 'START' });
  try {
    for (;;) {
      turn.signal.throwIfAborted();
      if (!schedule.hasStopped) await takeInEdits(run, turn, 'run');
      for (let item = schedule.next(); item; item = schedule.next()) start(item);
      if (!working.size) break;
      await Promise.race(working);
    }
    if (run.branch) await guardTip(run.branch, turn);
    return schedule.ending();
  } finally {
    await Promise.allSettled(working);
    recordRun(turn.session, { type: 'END' });
  }
}

/** Has the worker work, and claims the step for it, until the step is settled. Gives why, if it is not done. */
async function work(run: PlanRun, assignment: Assignment, first: Worker): Promise<StepFailure | undefined> {
  const { id, turn, context } = assignment;
  const { session } = turn;
  const results = lastResultsOf(session);
  for (let worker = first; ;) {
    results.delete(id);
    const ended: WorkEnding = run.ticked.delete(id) ? { status: 'done' } : await worker.work(assignment);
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

    // With no word from the worker, a model's check decides. Otherwise a person does.
    if (ended.status === 'undecided' && (worker.claimant !== 'model' || !checksFor(session, id).length)) {
      worker = run.workers.person(ended.reason);
      continue;
    }
    // The work has gone on since a claim that the model made itself, but not since one by a tick in the file.
    if (!result || result === claimedBefore) {
      result = await claimStep(context, id, worker.claimant, ended.said);
      if (worker.claimant === 'model' || !isDone(result)) tellModel(turn, result.report);
    }
    if (result.outcome !== 'missed') return isDone(result) ? undefined : failureOf(result);
  }
}

/** The one way to complete a step that has a check, for a worker, the plan tool, a fence, the file and the user alike. */
export async function claimStep(
  context: WorkContext,
  id: string,
  claimant: Claimant,
  note?: string,
): Promise<CheckResult> {
  const claim = openClaim(context, id, claimant, note);
  let result: CheckResult | undefined;
  try {
    const proved = (await putOnTip(claim)) ?? (await prove(claim));
    const landed = 'kind' in proved ? proved : await land(claim, proved);
    result = 'kind' in landed ? rejectClaim(claim, await withOthersWork(claim, landed)) : landed;
    lastResultsOf(context.session).set(id, result);
    return result;
  } finally {
    if (!result && context.session.state.run.attempts[id]?.stage.startsWith('prov'))
      rejectClaim(claim, { kind: 'no_verdict', cause: '', report: '' });
    mark(context.session);
  }
}

/** Claims those of these steps that are still waiting for it, in order. */
export async function claimSteps(
  context: WorkContext,
  ids: readonly string[],
  claimant: Claimant,
): Promise<CheckResult[]> {
  mark(context.session);
  const results: CheckResult[] = [];
  for (const id of ids) {
    context.signal.throwIfAborted();
    if (canClaim(context.session, id, claimant))
      results.push(await claimStep(contextOfStep(context, id), id, claimant));
  }
  return results;
}

/** Takes in what somebody else has changed in the file. Whoever that was, a new tick runs its check. */
async function takeInEdits(run: PlanRun, turn: Turn, claimant: Claimant): Promise<void> {
  const { file, branch } = run;
  const ticked = await run.editing.run(() => readEdits(turn, file));
  if (!ticked) return;
  // On a branch a step is claimed in a worktree of its own, when its turn comes.
  for (const id of branch ? ticked : []) run.ticked.add(id);
  const reports = (await claimSteps(turn, branch ? [] : ticked, claimant)).map(({ report }) => report);
  tellModel(turn, [`${file.name} was edited.`, ...reports, describePlan(planOf(turn.session))].join('\n'));
}
