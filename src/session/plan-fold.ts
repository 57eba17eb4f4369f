import { withItem } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import type { PlanEvent } from '../protocol/plan-events.ts';

export function foldPlan(plan: Plan | undefined, event: PlanEvent): Plan | undefined {
  return event.type === 'plan' ? event.plan : plan && withItem(plan, event.task, event.step);
}
