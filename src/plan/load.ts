import type { Draft, DraftItem, DraftStep } from './draft.ts';
import type { Plan, PlanStatus, Step, StepState, Task } from './model.ts';
import { standing, withSteps } from './moves.ts';
import { traitsOf } from './traits.ts';

// A file keeps no proof, so what it calls done is completed and never verified.
const AS_WRITTEN: Record<PlanStatus, StepState> = {
  TODO: 'todo',
  IN_PROGRESS: 'doing',
  COMPLETED: 'completed',
  FAILED: 'failed',
  BLOCKED: 'blocked',
};

export function newStep(id: string, draft: DraftStep, state: StepState, time: number): Step {
  const { text: description, checkbox = null, run = null, check = null, notes = [], links = [] } = draft;
  const times = { createdAt: time, updatedAt: time };
  return {
    id,
    description,
    ...standing(state),
    checkbox,
    run,
    check,
    notes,
    codeFileLinks: links,
    ...times,
    ...traitsOf(draft),
  };
}

export function newTask(id: string, { text, notes = [] }: DraftItem, time: number): Task {
  const times = { createdAt: time, updatedAt: time };
  return { id, title: text, status: 'TODO', phase: 'PLAN', state: null, checkbox: null, notes, steps: [], ...times };
}

/** Takes a draft at its word, which is only for one that the user hands over. */
export function loadPlan({ title, tasks, checks, tick }: Draft, time: number): Plan {
  const load = (id: string, draft: DraftStep): Step => newStep(id, draft, AS_WRITTEN[draft.status ?? 'TODO'], time);
  return {
    tasks: tasks.map((draft, index) => {
      const id = String(index + 1);
      const steps = draft.steps.map((step, place) => load(`${id}.${place + 1}`, step));
      const task = withSteps(newTask(id, draft, time), steps.length ? steps : [load(id, draft)], { time });
      return { ...task, checkbox: draft.checkbox ?? null };
    }),
    ...(checks?.length ? { checks } : {}),
    ...(tick && { tick }),
    ...(title && { title }),
  };
}
