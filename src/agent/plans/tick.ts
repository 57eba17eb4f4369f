import { Refusal } from '../../../machines/refusal.ts';
import { findItem, type Item } from '../../plan/items.ts';
import { tellModel } from '../../tools/notices.ts';
import { claimStep, isDone, summaryOf } from '../../tools/plan/claim.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Session } from '../../tools/context.ts';
import type { Ending, Turn } from '../agent.ts';
import { placeUnder } from '../subtasks.ts';

/** The step that the user's tick is for. */
export function itemToTick(session: Session, id: string): Item {
  const { plan } = session.state;
  const item = findItem(plan, id);
  if (item?.step.state === 'checking') throw new Refusal(`The check of step ${id} is running already.`);
  if (item) return item;
  const isTask = plan?.tasks.some((task) => task.id === id);
  throw new Refusal(isTask ? 'A task is done when its steps are, so tick those.' : `There is no step ${id}.`);
}

export function needsCheck({ step }: Item): boolean {
  return step.check !== null && step.status !== 'COMPLETED';
}

/** Unticks a step, or ticks one that has no check. */
export function toggle(session: Session, { step }: Item): void {
  const wasDone = step.status === 'COMPLETED';
  planOf(session).moveTo(step.id, wasDone ? 'TODO' : 'COMPLETED');
  tellModel(session, `The user ${wasDone ? 'reopened' : 'ticked'} step ${step.id} of the plan: ${step.description}`);
}

export async function tickChecked(turn: Turn, { task, step }: Item): Promise<Ending> {
  if (step.status === 'BLOCKED') planOf(turn.session).move(step.id, 'REOPEN');
  const claim = await claimStep(placeUnder(turn, task, step.id), step, 'user');
  tellModel(turn.session, `The user ticked step ${step.id} of the plan: ${step.description}\n${claim.report}`);
  if (isDone(claim)) return { status: 'completed' };
  return {
    status: claim.result === 'unchecked' ? 'stopped' : 'failed',
    reason: `Step ${step.id}: ${summaryOf(claim)} (${claim.cause}).`,
  };
}
