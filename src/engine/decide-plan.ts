import type { Plan } from '../plan/model.ts';
import type { PlanEvent, PlanProposal } from '../protocol/plan-events.ts';

/** SEAM: asks the step and task machines, through src/plan. Throws a Refusal for an illegal change. */
export function decidePlan(_plan: Plan | undefined, proposal: PlanProposal, _time: number): PlanEvent {
  return proposal;
}
