import { formatPlan } from './format.ts';
import type { Plan } from './model.ts';
import { activeItem, tally } from './queries.ts';

const MOST_STEPS = 40;
const STEPS_BEHIND = 5;

/** The plan for a model: with ids, without notes, and if it is long only the part around the active step. */
export function describePlan(plan: Plan | undefined): string {
  if (!plan?.tasks.length) return 'There is no plan.';
  const ids = plan.tasks.flatMap((task) => (task.steps.length ? task.steps : [task]).map(({ id }) => id));
  const active = activeItem(plan);
  const here = active ? ids.indexOf((active.step ?? active.task).id) : ids.length;
  const first = Math.max(0, Math.min(here - STEPS_BEHIND, ids.length - MOST_STEPS));
  const shown = new Set(ids.slice(first, first + MOST_STEPS));
  const tasks = plan.tasks.flatMap((task) => {
    const steps = task.steps.filter(({ id }) => shown.has(id)).map((step) => ({ ...step, notes: [] }));
    return steps.length || shown.has(task.id) ? [{ ...task, notes: [], steps }] : [];
  });
  const { done, total } = tally(plan.tasks);
  const part = shown.size < total ? `; only the ${shown.size} steps around the active one are shown` : '';
  return `The plan (${done}/${total} done${part}):\n${formatPlan({ ...plan, tasks }, { ids: true }).trimEnd()}`;
}
