// The plan as `wilk/plan` shows it, where each step also says whether it is verified.
import type * as own from './model.ts';

export interface Step extends own.Step {
  /** True only once the step's check has exited 0. */
  verified: boolean;
}

export interface Task extends own.Task {
  steps: Step[];
}

export interface Plan extends own.Plan {
  tasks: Task[];
}

/** Gives the same object for the same one, so that a program can still tell by identity what has changed. */
function once<From extends object, To>(make: (from: From) => To): (from: From) => To {
  const made = new WeakMap<From, To>();
  return (from) => {
    if (!made.has(from)) made.set(from, make(from));
    return made.get(from) as To;
  };
}

export const shownStep = once((step: own.Step): Step => ({ ...step, verified: step.state === 'verified' }));
export const shownTask = once((task: own.Task): Task => ({ ...task, steps: task.steps.map(shownStep) }));
export const shownPlan = once((plan: own.Plan): Plan => ({ ...plan, tasks: plan.tasks.map(shownTask) }));
