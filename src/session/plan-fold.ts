import type { Plan } from '../plan/model.ts';
import type { PlanEvent } from '../protocol/plan-events.ts';

/** A changed plan or task is a new object, so that viewers can tell by identity what to draw again. */
export function foldPlan(plan: Plan | undefined, event: PlanEvent): Plan | undefined {
  if (event.type === 'plan') return event.plan;
  const { task: head, step: changed } = event;
  return (
    plan && {
      ...plan,
      tasks: plan.tasks.map((task) =>
        task.id === head.id
          ? { ...task, ...head, steps: task.steps.map((step) => (step.id === changed?.id ? changed : step)) }
          : task,
      ),
    }
  );
}
