import { applyDelta } from '../plan/delta.ts';
import { withItem } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import type { Event } from '../protocol/events.ts';
import type { PlanEvent } from '../protocol/plan-events.ts';
import type { Attempt, Run } from '../protocol/run-events.ts';

export function changesPlan(event: Event): boolean {
  return event.type === 'plan' || event.type === 'plan_revised' || event.type === 'plan_item';
}

export function foldPlan(plan: Plan | undefined, event: PlanEvent): Plan | undefined {
  if (event.type === 'plan') return event.plan;
  return plan && (event.type === 'plan_item' ? withItem(plan, event.task, event.step) : applyDelta(plan, event.delta));
}

/** Whether a claim of the step is on its way along the line. */
export function isBeingJudged(attempt?: Attempt): boolean {
  return attempt?.stage === 'proving' || attempt?.stage === 'reviewing' || attempt?.stage === 'waiting';
}

/** Keeps only the attempts that hold something, so that the fold doesn't grow with the plan. Tries last for a turn. */
export function foldRun(run: Run, event: Event): Run {
  if (event.type === 'turn_opened') return { status: 'idle', attempts: {} };
  if (event.type !== 'run') return run;
  const attempts = { ...run.attempts };
  if (event.step) {
    const { id, attempt } = event.step;
    const isUnderWay = isBeingJudged(attempt) || attempt.conversation !== undefined;
    if (isUnderWay || attempt.misses) attempts[id] = attempt;
    else delete attempts[id];
  }
  return { status: event.status, attempts };
}

/** The ids of the steps that a worker has. */
export function activeSteps({ attempts }: Run): string[] {
  return Object.keys(attempts).filter((id) => attempts[id]?.conversation !== undefined);
}

/** The step that a conversation's worker has been given. */
export function assignedStep({ attempts }: Run, conversation: string): string | undefined {
  return Object.keys(attempts).find((id) => attempts[id]?.conversation === conversation);
}
