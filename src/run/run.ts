// Running a plan: schedule, work, prove, land, mark. Each stage is in the file of its name.
import { describePlan } from '../plan/describe.ts';
import type { Item } from '../plan/items.ts';
import type { Ending, Turn, WorkContext } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { failureOf, type CheckResult, type Claimant } from './check-result.ts';
import { leaveFile, loadFile, readEdits } from './file/edits.ts';
import type { PlanFile } from './file/plan-file.ts';
import { land } from './land.ts';
import { mark } from './mark.ts';
import { canClaim, prove } from './prove.ts';
import { Schedule } from './schedule.ts';
import { planOf, recordRun, recordStatus, stepAtRest } from './session-plan.ts';
import { contextOfStep, contextUnder } from './subtasks.ts';
import type { Assignment, StepFailure, Worker, Workers } from './workers/worker.ts';

/** `wilk run`: works through a file in order, until a step fails or can't be done. */
export async function runPlan(turn: Turn, file: PlanFile, save: boolean, workers: Workers): Promise<Ending> {
  const { session } = turn;
  loadFile(session, file, save);
  const schedule = new Schedule(session, file.name);
  recordRun(session, { type: 'START' });
  try {
    for (;;) {
      turn.signal.throwIfAborted();
      await takeInEdits(turn, file, 'run');
      const item = await schedule.next();
      if (!item) return schedule.ending();
      const failure = item.step.state === 'blocked' ? undefined : await assign(turn, file, item, workers);
      turn.signal.throwIfAborted();
      if (failure?.report) tellModel(turn, failure.report);
      const ending = await schedule.after(item, failure);
      mark(session);
      if (ending) return ending;
    }
  } finally {
    recordRun(session, { type: 'END' });
    leaveFile(session, file);
    tellModel(turn, `The user's run of ${file.name} has ended. ${describePlan(planOf(session))}`);
  }
}

/** Keeps a step active for as long as a worker has it. */
async function assign(
  turn: Turn,
  file: PlanFile,
  { task, step }: Item,
  workers: Workers,
): Promise<StepFailure | undefined> {
  const { session } = turn;
  const { id } = step;
  const worker = workers.for(step);
  const own = { ...turn, conversation: worker.conversation ?? turn.conversation };
  const assignment = { id, file, turn: own, context: contextUnder(own, task, id) };
  recordRun(session, { type: 'ASSIGN', id, conversation: own.conversation });
  recordStatus(session, id, 'IN_PROGRESS');
  mark(session);
  try {
    return await work(assignment, worker, workers);
  } finally {
    // A step that is left with no outcome goes back to how it was found.
    if ((await stepAtRest(session, id))?.state === 'doing') recordStatus(session, id, step.status);
    recordRun(session, { type: 'RELEASE', id });
    mark(session);
  }
}

/** Has the worker work, and claims the step for it, until the step is settled or can't go on. */
async function work(assignment: Assignment, first: Worker, workers: Workers): Promise<StepFailure | undefined> {
  const { id, file, turn, context } = assignment;
  for (let worker = first; ;) {
    const ended = await worker.work(assignment);
    if (ended.status === 'stopped') return ended;
    if (ended.status === 'failed') {
      await stepAtRest(turn.session, id);
      recordStatus(turn.session, id, 'FAILED');
      return ended;
    }
    // A tick in the file is a claim too.
    let result = (await takeInEdits(turn, file, worker.claimant)).find((ticked) => ticked.id === id);
    const step = await stepAtRest(turn.session, id);
    if (step?.status !== 'IN_PROGRESS' && step?.status !== 'TODO') return result && failureOf(result);
    // With no word from the worker, a model's check decides. Otherwise a person does.
    if (ended.status === 'undecided' && (worker.claimant !== 'model' || step.check === null)) {
      worker = workers.person(ended.reason);
      continue;
    }
    if (!result) {
      result = await claimStep(context, id, worker.claimant);
      if (worker.claimant === 'model' || failureOf(result)) tellModel(turn, result.report);
    }
    if (result.outcome !== 'missed') return failureOf(result);
  }
}

/** The one way to a tick, whoever wants it: a worker, the plan tool, a fence, the file or the user. */
export async function claimStep(context: WorkContext, id: string, claimant: Claimant): Promise<CheckResult> {
  const proof = await prove(context, id, claimant);
  const result = 'outcome' in proof ? proof : land(context, proof);
  mark(context.session);
  return result;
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
async function takeInEdits(turn: Turn, file: PlanFile, claimant: Claimant): Promise<CheckResult[]> {
  const ticked = await readEdits(turn, file);
  if (!ticked) return [];
  const results = await claimSteps(turn, ticked, claimant);
  const reports = results.map(({ report }) => report);
  tellModel(turn, [`${file.name} was edited.`, ...reports, describePlan(planOf(turn.session))].join('\n'));
  return results;
}
