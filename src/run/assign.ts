// What surrounds the work on one step: its worker, its workspace, and what is left when the work ends.
import { setMaxListeners } from 'node:events';
import type { Item } from '../plan/items.ts';
import { perSession, type Session, type Turn, type WorkContext } from '../runtime/context.ts';
import { inform, tellModel } from '../runtime/notices.ts';
import type { Semaphore } from '../exec/semaphore.ts';
import type { Branch } from './branch/branch.ts';
import { lastResultsOf, triesLeft } from './claim.ts';
import type { PlanFile } from './file/plan-file.ts';
import { mark } from './mark.ts';
import { baselineOf } from './proof/baseline.ts';
import { beginProof, isCommandStep } from './prove.ts';
import type { Schedule } from './schedule.ts';
import { findStep, recordMoves, recordRun, recordStatus, stepAtRest } from './session-plan.ts';
import { contextUnder } from './subtasks.ts';
import type { Assignment, StepFailure, Worker, Workers } from './workers/worker.ts';

/** One launch of `wilk run`. */
export interface PlanRun {
  turn: Turn;
  file: PlanFile;
  schedule: Schedule;
  workers: Workers;
  branch?: Branch;
  /** Held while an edit to the file is taken in. */
  editing: Semaphore;
  /** On a branch, the steps that the user has ticked in the file. Each is claimed with no work. */
  ticked: Set<string>;
}

type Work = (assignment: Assignment, worker: Worker) => Promise<StepFailure | undefined>;

const controllersOf = perSession(() => new Map<string, AbortController>());

/** Ends one step's work and lets the others go on. False if that step is not at work. */
export function interruptStep(session: Session, id: string): boolean {
  controllersOf(session).get(id)?.abort();
  return controllersOf(session).has(id);
}

/** Records how the work left the step. One that has no outcome goes back to how it was found. */
async function settle(
  { id, turn: { session } }: Assignment,
  found: Item['step'],
  failure?: StepFailure,
): Promise<void> {
  const step = await stepAtRest(session, id);
  if (!step || step.status === 'COMPLETED') return;
  const reason = step.reason ?? failure?.cause ?? failure?.reason;
  if (step.status !== 'IN_PROGRESS' && step.status !== 'TODO') recordStatus(session, id, step.status, reason);
  else if (failure?.status === 'failed' || failure?.status === 'blocked')
    recordStatus(session, id, failure.status === 'failed' ? 'FAILED' : 'BLOCKED', reason);
  else recordStatus(session, id, found.status === 'IN_PROGRESS' ? 'TODO' : found.status, reason);
}

/** Keeps a step active for as long as one worker has it. */
async function attempt(
  run: PlanRun,
  base: Turn,
  item: Item,
  work: Work,
  learnt?: string,
): Promise<StepFailure | undefined> {
  const { session } = base;
  const { task, step } = item;
  const { id } = step;
  const worker = run.workers.for(item, learnt !== undefined);
  const turn = { ...base, conversation: worker.conversation ?? base.conversation };
  const context = contextUnder(turn, task, id);
  const assignment = { id, command: step.run, file: run.file, turn, context, learnt };
  recordRun(session, { type: 'ASSIGN', id, conversation: turn.conversation });
  let failure: StepFailure | undefined;
  try {
    if (learnt !== undefined) recordRun(session, { type: 'RESTART', id });
    recordStatus(session, id, 'IN_PROGRESS');
    mark(session);
    if (!isCommandStep(session, step) || step.changes || run.branch) await beginProof(context, id);
    failure = await work(assignment, worker);
    if (failure?.report) tellModel(turn, failure.report);
    return failure;
  } finally {
    await settle(assignment, step, failure);
    recordRun(session, { type: 'RELEASE', id });
    mark(session);
    // What a step leaves when it is not done is still that step's doing.
    const isLeft = !run.branch && findStep(session, id)?.status !== 'COMPLETED' && !turn.signal.aborted;
    if (isLeft && baselineOf(session).isWatching(turn.workspace)) await baselineOf(session).look(context, id);
  }
}

async function keepWork(branch: Branch, context: WorkContext, id: string): Promise<string | undefined> {
  const { branch: keptAt } = (await branch.slots.keep(context)) ?? {};
  if (keptAt) context.session.commit({ type: 'step_work', id, keptAt });
  return keptAt;
}

/** In a worktree. With nobody there to help, a model that has used up its tries gets one fresh start. */
async function attemptOnBranch(
  run: PlanRun,
  branch: Branch,
  turn: Turn,
  item: Item,
  work: Work,
): Promise<StepFailure | undefined> {
  const { session } = turn;
  const { id } = item.step;
  try {
    const failure = await attempt(run, turn, item, work);
    const step = findStep(session, id);
    if (
      !session.invocation.unattended ||
      step?.status !== 'FAILED' ||
      triesLeft(session, step) > 0 ||
      turn.signal.aborted
    )
      return failure;
    const keptAt = await keepWork(branch, turn, id);
    inform(session, `Step ${id} starts once more, in a fresh conversation.`);
    await branch.slots.moveTo(turn, await branch.refresh());
    const learnt = [
      `An earlier attempt failed, and its changes are undone${keptAt ? ` ("git show ${keptAt}" has them)` : ''}. Try another way. It ended so:`,
      lastResultsOf(session).get(id)?.report.replace(/\n.*$/, ''),
    ];
    recordMoves(session, id, ['REOPEN']);
    return await attempt(run, turn, { ...item, step: { ...item.step, status: 'FAILED' } }, work, learnt.join('\n'));
  } finally {
    if (findStep(session, id)?.status !== 'COMPLETED') await keepWork(branch, turn, id);
  }
}

/** Gives a step to its worker, in the project or in a worktree, and has `work` see it through. */
export async function withAssignment(
  run: PlanRun,
  { task, step: scheduled }: Item,
  work: Work,
): Promise<StepFailure | undefined> {
  const { session, signal } = run.turn;
  const step = await stepAtRest(session, scheduled.id);
  if (!step || step.status === 'COMPLETED' || step.state === 'blocked') return undefined;
  const controller = new AbortController();
  const follow = (): void => controller.abort();
  setMaxListeners(0, controller.signal);
  signal.throwIfAborted();
  signal.addEventListener('abort', follow);
  controllersOf(session).set(step.id, controller);
  const turn = { ...run.turn, signal: controller.signal, asker: run.schedule.jobs > 1 ? `Step ${step.id}` : undefined };
  try {
    if (step.state === 'held') recordMoves(session, step.id, ['REOPEN']);
    const item = { task, step: findStep(session, step.id) ?? step };
    const { branch } = run;
    if (!branch) return await attempt(run, turn, item, work);
    return await branch.slots.using(turn, step.id, (inside) => attemptOnBranch(run, branch, inside, item, work));
  } catch (error) {
    if (signal.aborted || !controller.signal.aborted) throw error;
    return { status: 'stopped', reason: 'It was interrupted.' };
  } finally {
    signal.removeEventListener('abort', follow);
    controllersOf(session).delete(step.id);
  }
}
