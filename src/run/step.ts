// One step of a run: its worker works, the step is claimed, and a claim that misses goes back, until the step is settled.
import { describePlan } from '../plan/describe.ts';
import type { Turn } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { wholeText } from '../text/sanitise.ts';
import { checksFor, isDone, type Claimant } from './attempt.ts';
import { readEdits } from './file/edits.ts';
import { claimStep, claimSteps } from './line.ts';
import type { PlanRun } from './run.ts';
import { findStep, planOf, stepAtRest } from './session-plan.ts';
import { failureOf, type Assignment, type StepFailure, type WorkEnding, type Worker } from './workers/worker.ts';

const SAID_NOTHING = 'Its worker stopped with no word, and changed nothing.';

const reminderFor = (id: string): string =>
  `Step ${id} is not done, and is still open. Finish it and claim it, or say that it is BLOCKED and why.`;

/** Takes in what somebody else has changed in the file. Whoever that was, a new tick runs its check. */
export async function takeInEdits(run: PlanRun, turn: Turn, claimant: Claimant): Promise<void> {
  const { file, planner } = run;
  const ticked = await run.editing.run(() => readEdits(turn, file));
  if (!ticked) return;
  // On a branch a step is claimed in a worktree of its own, when its turn comes.
  for (const id of planner.branch ? ticked : []) run.ticked.add(id);
  const reports = (await claimSteps(planner, turn, planner.branch ? [] : ticked, claimant)).map(({ report }) => report);
  tellModel(turn, [`${file.name} was edited.`, ...reports, describePlan(planOf(turn.session))].join('\n'));
}

/** A check of its task's work needs no worker unless it fails. */
function isCheckAlone({ id, run, turn, learnt }: Assignment): boolean {
  const isReopened = run.planner.branch?.reopened.has(id) === true;
  return findStep(turn.session, id)?.isCheckOnly === true && learnt === undefined && !isReopened;
}

/** How the step has ended, if that was settled during the work: by the plan tool, a fence, a tick in the file or Space. */
async function settledMeanwhile({
  id,
  run,
  turn,
  command,
}: Assignment): Promise<{ failure?: StepFailure } | undefined> {
  const step = await stepAtRest(turn.session, id);
  const result = run.results.get(id);
  if (!step || step.status === 'COMPLETED') return {};
  if (step.status === 'FAILED' || step.status === 'BLOCKED' || result?.outcome === 'no_verdict')
    return { failure: result && failureOf(result) };
  if (step.run !== command) return { failure: { status: 'stopped', reason: 'Its command was changed while it ran.' } };
  return undefined;
}

/** For a model that has stopped with no claim. Its check decides only if there is work for it to judge. */
async function withoutClaim(
  { id, run, turn }: Assignment,
  wasReminded: boolean,
): Promise<'claim' | 'remind' | 'person' | 'block'> {
  const { session } = turn;
  const hasChanges = await run.target.hasChanges(turn);
  if (hasChanges && checksFor(session, id).length) return 'claim';
  if (!wasReminded && (!hasChanges || session.invocation.unattended)) return 'remind';
  return hasChanges ? 'person' : 'block';
}

/** Has the worker work, and claims the step for it, until the step is settled. Gives why, if it is not done. */
export async function workOnStep(assignment: Assignment, first: Worker): Promise<StepFailure | undefined> {
  const { id, run, turn, context } = assignment;
  const { planner, results } = run;
  let [worker, wasReminded] = [first, false];
  for (let skipsWorker = isCheckAlone(assignment); ; skipsWorker = false) {
    results.delete(id);
    const ended: WorkEnding = run.ticked.delete(id) || skipsWorker ? { status: 'done' } : await worker.work(assignment);
    if (ended.status !== 'done' && ended.status !== 'undecided') return ended;

    // A claim from during the work was of files that may have changed since, so only a later one counts.
    const older = results.get(id);
    await takeInEdits(run, turn, worker.claimant);
    const settled = await settledMeanwhile(assignment);
    if (settled) return settled.failure;
    let result = results.get(id) === older ? undefined : results.get(id);

    if (!result && ended.status === 'undecided') {
      const next = worker.claimant === 'model' ? await withoutClaim(assignment, wasReminded) : 'person';
      if (next === 'block') return { status: 'blocked', reason: wholeText(ended.said ?? '') || SAID_NOTHING };
      if (next === 'person') worker = run.workers.person(ended.reason);
      if (next === 'remind') tellModel(turn, reminderFor(id));
      wasReminded ||= next === 'remind';
      if (next !== 'claim') continue;
    }
    if (!result) {
      result = await claimStep(planner, context, id, worker.claimant, ended.said);
      if ((worker.claimant === 'model' && !skipsWorker) || !isDone(result)) tellModel(turn, result.report);
    }
    if (result.outcome !== 'missed') return failureOf(result);
  }
}
