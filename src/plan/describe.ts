import { formatPlan } from './format.ts';
import type { Plan } from './model.ts';
import { activeItem, tally } from './queries.ts';

const STEPS_BEHIND = 5;

interface Excerpt {
  /** How many steps to show. */
  most?: number;
  /** The task or step to show, in place of the active one. */
  around?: string;
}

/** The plan for a model: with ids, without notes, and if it is long only the part around one step. */
export function describePlan(plan: Plan | undefined, { most = 40, around }: Excerpt = {}): string {
  if (!plan?.tasks.length) return 'There is no plan.';
  const ids = plan.tasks.flatMap((task) => (task.steps.length ? task.steps : [task]).map(({ id }) => id));
  const active = activeItem(plan);
  const wanted = around ?? (active?.step ?? active?.task)?.id ?? ids.at(-1);
  const here = ids.findIndex((id) => id === wanted || id.startsWith(`${wanted}.`));
  const first = Math.max(0, Math.min(here - STEPS_BEHIND, ids.length - most));
  const shown = new Set(ids.slice(first, first + most));
  const tasks = plan.tasks.flatMap((task) => {
    const steps = task.steps.filter(({ id }) => shown.has(id)).map((step) => ({ ...step, notes: [] }));
    return steps.length || shown.has(task.id) ? [{ ...task, notes: [], steps }] : [];
  });
  const { done, total } = tally(plan.tasks);
  const part = shown.size < total ? `; ${shown.size} shown, and view with a taskId shows others` : '';
  return `The plan (${done}/${total} done${part}):\n${formatPlan({ ...plan, tasks }, { ids: true }).trimEnd()}`;
}
