import { planChecks, stepsLeft } from '../plan/checks.ts';
import { stepsOf, type Item } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import { wantsTestsRed } from '../proof/check-text.ts';

/** A step's own check, and the plan's if it is the last of its task to be done, steps for a person aside. */
export function checksOf(plan: Plan, { task, step }: Item): string[] {
  const own = step.check === null ? [] : [step.check];
  const ofPlan = planChecks(plan);
  const isLast =
    ofPlan.length &&
    !wantsTestsRed(step.check) &&
    stepsLeft(plan, stepsOf(task)).every(({ id, isManual }) => id === step.id || (isManual && !step.isManual));
  return isLast ? [...new Set([...own, ...ofPlan])] : own;
}
