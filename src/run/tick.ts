// The user's own tick, by Space on a step.
import { Refusal } from '../../machines/refusal.ts';
import { findItem, type Item } from '../plan/items.ts';
import { MAIN } from '../protocol/conversations.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { checksFor, isDone, summaryOf } from './attempt.ts';
import { mark } from './mark.ts';
import { claimStep } from './line.ts';
import { recordMoves, recordStatus } from './session-plan.ts';
import { contextUnder } from './subtasks.ts';
import type { Planner } from './planner.ts';

/** The step that the user's tick is for. */
export function itemToTick(session: Session, id: string): Item {
  const { plan } = session.state;
  const item = findItem(plan, id);
  if (item && plan?.source?.branch)
    throw new Refusal(
      `On a branch, a step is done by its commit. ${item.step.status === 'COMPLETED' ? `"/undo ${id}" reverts it.` : 'Tick it in the file, or run the plan again.'}`,
    );
  if (item?.step.state === 'checking') throw new Refusal(`The check of step ${id} is running already.`);
  if (item) return item;
  const isTask = plan?.tasks.some((task) => task.id === id);
  throw new Refusal(isTask ? 'A task is done when its steps are, so tick those.' : `There is no step ${id}.`);
}

export function needsCheck(session: Session, { step }: Item): boolean {
  return checksFor(session, step.id).length > 0 && step.status !== 'COMPLETED';
}

/** Unticks a step, or ticks one that has no check. */
export function toggle(planner: Planner, { step }: Item): void {
  const { session } = planner;
  const wasDone = step.status === 'COMPLETED';
  recordStatus(session, step.id, wasDone ? 'TODO' : 'COMPLETED');
  mark(planner);
  tellModel(
    { session, conversation: MAIN },
    `The user ${wasDone ? 'reopened' : 'ticked'} step ${step.id} of the plan: ${step.description}`,
  );
}

export async function tickChecked(planner: Planner, turn: Turn, { task, step }: Item): Promise<Ending> {
  if (step.status === 'BLOCKED') recordMoves(turn.session, step.id, ['REOPEN']);
  const result = await claimStep(planner, contextUnder(turn, task, step.id), step.id, 'user');
  tellModel(turn, `The user ticked step ${step.id} of the plan: ${step.description}\n${result.report}`);
  if (isDone(result)) return { status: 'completed' };
  return {
    status: result.outcome === 'no_verdict' ? 'stopped' : 'failed',
    reason: `Step ${step.id}: ${summaryOf(result)} (${result.cause}).`,
  };
}
