// What surrounds the work on one step: its worker, its workspace, and what is left when the work ends.
import { setMaxListeners } from 'node:events';
import { GitError } from '../git/run.ts';
import type { Item } from '../plan/items.ts';
import type { Session, Turn } from '../runtime/context.ts';
import { inform, tellModel, warn } from '../runtime/notices.ts';
import { triesLeft } from './attempt.ts';
import { mark } from './mark.ts';
import type { PlanRun } from './run.ts';
import { findStep, recordMoves, recordRun, recordStatus, stepAtRest } from './session-plan.ts';
import { contextUnder } from './subtasks.ts';
import type { Assignment, StepFailure, Worker } from './workers/worker.ts';

/** Over all its tries, unless `--max-steps` says otherwise. */
const REQUESTS_FOR_A_STEP = 300;

type Work = (assignment: Assignment, worker: Worker) => Promise<StepFailure | undefined>;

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

/** On a branch, files that git can't take cost only their step. If its work can't be kept either, that ends the run. */
function failureOfGit({ planner, turn }: PlanRun, error: unknown): StepFailure {
  if (!planner.branch || turn.signal.aborted || !(error instanceof GitError)) throw error;
  return { status: 'failed', reason: error.message };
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
  if ((await stepAtRest(session, id))?.status === 'COMPLETED') return undefined;
  const worker = run.workers.for(item, learnt !== undefined);
  const turn = { ...base, conversation: worker.conversation ?? base.conversation };
  const assignment = { id, command: step.run, run, turn, context: contextUnder(turn, task, id), learnt };
  recordRun(session, { type: 'ASSIGN', id, conversation: turn.conversation });
  let failure: StepFailure | undefined;
  try {
    if (learnt !== undefined) recordRun(session, { type: 'RESTART', id });
    recordStatus(session, id, 'IN_PROGRESS');
    mark(run.planner);
    failure = await work(assignment, worker).catch((error: unknown) => failureOfGit(run, error));
    if (failure?.report) tellModel(turn, failure.report);
    return failure;
  } finally {
    await settle(assignment, step, failure);
    recordRun(session, { type: 'RELEASE', id });
    mark(run.planner);
  }
}

/** With nobody there to help, a model that has used up its tries gets one fresh start. */
async function attemptTwice(run: PlanRun, turn: Turn, item: Item, work: Work): Promise<StepFailure | undefined> {
  const { session, signal, stepBudget } = turn;
  const { id } = item.step;
  const { branch } = run.planner;
  const failure = await attempt(run, turn, item, work);
  const step = findStep(session, id);
  const isOutOfTries = step?.status === 'FAILED' && triesLeft(session, step) <= 0;
  if (!branch || !session.invocation.unattended || !isOutOfTries || !stepBudget?.left || signal.aborted) return failure;
  const { branch: keptAt } = (await branch.slots.keep(turn)) ?? {};
  inform(session, `Step ${id} starts once more, in a fresh conversation.`);
  await branch.slots.moveTo(turn, await branch.refresh());
  const learnt = [
    `An earlier attempt failed, and its changes are undone${keptAt ? ` ("git show ${keptAt}" has them)` : ''}. Try another way. It ended so:`,
    run.results.get(id)?.report.replace(/\n.*$/, ''),
  ];
  recordMoves(session, id, ['REOPEN']);
  return attempt(run, turn, { ...item, step: { ...item.step, status: 'FAILED' } }, work, learnt.join('\n'));
}

/** Words for one step would make no sense to any other worker, so the user gets them back. */
function dropUnread(session: Session, id: string): void {
  for (const { seq, text } of session.state.queue.filter(({ step }) => step === id)) {
    session.commit({ type: 'unqueued', entry: seq });
    warn(session, `Step ${id} ended before its worker had read your message: ${text}`);
  }
}

/** Gives a step to its worker, in the workspace that the target has for it, and has `work` see it through. */
export async function withAssignment(
  run: PlanRun,
  { task, step: scheduled }: Item,
  work: Work,
): Promise<StepFailure | undefined> {
  const { session } = run.turn;
  const step = await stepAtRest(session, scheduled.id);
  if (!step || step.status === 'COMPLETED' || step.state === 'blocked') return undefined;
  const controller = new AbortController();
  const signal = AbortSignal.any([run.turn.signal, controller.signal]);
  setMaxListeners(0, signal);
  signal.throwIfAborted();
  run.controllers.set(step.id, controller);
  const asker = run.schedule.jobs > 1 ? `Step ${step.id}` : undefined;
  const turn = { ...run.turn, signal, asker, stepBudget: { left: session.invocation.maxSteps ?? REQUESTS_FOR_A_STEP } };
  try {
    if (step.state === 'held') recordMoves(session, step.id, ['REOPEN']);
    const item = { task, step: findStep(session, step.id) ?? step };
    return await run.target.withWorkspace(turn, item.step, (inside) => attemptTwice(run, inside, item, work));
  } catch (error) {
    if (run.turn.signal.aborted || !controller.signal.aborted) throw error;
    inform(session, `Step ${step.id} was stopped.`);
    return { status: 'stopped', reason: 'It was interrupted.' };
  } finally {
    run.controllers.delete(step.id);
    dropUnread(session, step.id);
  }
}
