// Finding and replacing one item. Viewers use this too, so it runs no machine.
import type { Plan, Step, StepFacts, Task } from './model.ts';
import { traitsOf } from './traits.ts';

export type TaskHead = Omit<Task, 'steps'>;

export interface Item {
  task: Task;
  step: Step;
}

const FACTS = new Set<string>([
  'proof',
  'brokenBy',
  'lastProof',
  'testsChanged',
  'failingTest',
  'doubts',
  'tests',
  'isUnread',
  'isAccepted',
  'reason',
  'standingChecks',
  'hasRun',
] satisfies (keyof StepFacts)[]);

export function factsOf(item: StepFacts): StepFacts {
  return Object.fromEntries(Object.entries(item).filter(([key, value]) => FACTS.has(key) && value !== undefined));
}

export function withoutFacts<Item extends StepFacts>(item: Item): Item {
  return Object.fromEntries(Object.entries(item).filter(([key]) => !FACTS.has(key))) as Item;
}

/** A task without steps is its own one step, under its own id. */
export function stepsOf(task: Task): Step[] {
  if (task.state === null) return task.steps;
  const { id, title: description, status, state, checkbox, notes, createdAt, updatedAt } = task;
  const bare = { ...factsOf(task), run: null, check: null, codeFileLinks: [] };
  return [{ id, description, status, state, checkbox, notes, createdAt, updatedAt, ...bare, ...traitsOf(task) }];
}

export function findItem(plan: Plan | undefined, id: string): Item | undefined {
  const [taskId] = id.split('.');
  const task = plan?.tasks.find((candidate) => candidate.id === taskId);
  const step = task && stepsOf(task).find((candidate) => candidate.id === id);
  return step && { task, step };
}

/** The first step, in the plan's order, that is open and that `accepts` takes. */
export function firstOpen(plan: Plan | undefined, accepts: (step: Step) => boolean = () => true): Item | undefined {
  for (const task of plan?.tasks ?? []) {
    if (task.status === 'COMPLETED') continue;
    const step = stepsOf(task).find((candidate) => candidate.status !== 'COMPLETED' && accepts(candidate));
    if (step) return { task, step };
  }
  return undefined;
}

/** A changed plan or task is a new object, so that viewers can tell by identity what to draw again. */
export function withItem(plan: Plan, head: TaskHead, changed?: Step): Plan {
  const replace = (task: Task): Task => ({
    ...head,
    steps: task.steps.map((step) => (step.id === changed?.id ? changed : step)),
  });
  return { ...plan, tasks: plan.tasks.map((task) => (task.id === head.id ? replace(task) : task)) };
}
