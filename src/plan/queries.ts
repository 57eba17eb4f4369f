import { isProved } from './checks.ts';
import type { Plan, Step, Task } from './model.ts';

export interface Tally {
  done: number;
  failed: number;
  /** Those with a double tick. */
  proved: number;
  total: number;
}

/** Counts steps. A task without steps counts as one. */
export function tally(tasks: readonly Task[]): Tally {
  const counts = { done: 0, failed: 0, proved: 0, total: 0 };
  for (const task of tasks) {
    for (const item of task.steps.length ? task.steps : [task]) {
      counts.total++;
      if (item.status === 'COMPLETED') counts.done++;
      if (isProved(item)) counts.proved++;
      if (item.status === 'FAILED') counts.failed++;
    }
  }
  return counts;
}

/** The step in progress, or else the first open one, with its task. */
export function activeItem({ tasks }: Plan): { task: Task; step?: Step } | undefined {
  for (const task of tasks) {
    const step = task.steps.find(({ status }) => status === 'IN_PROGRESS');
    if (step || (!task.steps.length && task.status === 'IN_PROGRESS')) return { task, step };
  }
  const task = tasks.find(({ status }) => status !== 'COMPLETED');
  return task && { task, step: task.steps.find(({ status }) => status !== 'COMPLETED') };
}
