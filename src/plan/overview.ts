// A plan as it is shown to a person before it is run.
import { plural } from '../text/format.ts';
import { listPlan } from './format.ts';
import { graphOf } from './graph.ts';
import { stepsOf } from './items.ts';
import type { Plan } from './model.ts';
import { tally } from './queries.ts';

/** With `2.3–2.8` for three or more that follow one another in the plan. */
function shortList(ids: readonly string[], places: ReadonlyMap<string, number>): string {
  const placeOf = (id = ''): number => places.get(id) ?? NaN;
  const runs: string[][] = [];
  for (const id of ids.toSorted((a, b) => placeOf(a) - placeOf(b))) {
    const run = runs.at(-1);
    if (run && placeOf(run.at(-1)) + 1 === placeOf(id)) run.push(id);
    else runs.push([id]);
  }
  return runs.flatMap((run) => (run.length > 2 ? `${run[0]}–${run.at(-1)}` : run)).join(', ') || 'none';
}

/** Says what a step waits for, where that isn't the step before. */
export function listWithOrder(plan: Plan): string {
  const graph = graphOf(plan);
  const ids = plan.tasks.flatMap(stepsOf).map(({ id }) => id);
  const places = new Map(ids.map((id, place) => [id, place]));
  const lists = new Map<readonly string[], string>();
  return listPlan(plan, ({ id }) => {
    const after = graph.after(id);
    if (after.length < 2 && after[0] === ids[(places.get(id) ?? 0) - 1]) return undefined;
    if (!lists.has(after)) lists.set(after, shortList(after, places));
    return lists.get(after);
  });
}

export function countsOf(plan: Plan): string {
  const { done, failed, total } = tally(plan.tasks);
  const steps = plan.tasks.flatMap(stepsOf);
  const open = new Set(steps.filter(({ status }) => status !== 'COMPLETED').map(({ id }) => id));
  const width = graphOf(plan).width((id) => open.has(id) || !open.size);
  const manual = steps.filter(({ isManual }) => isManual).length;
  const counts = [
    `${done} of ${plural(total, 'step')} done`,
    failed && `${failed} failed`,
    `${steps.filter(({ check }) => check !== null).length} with a check`,
    manual && `${manual} for a person`,
    plan.checks?.length && `${plural(plan.checks.length, 'check')} for every task`,
    width > 1 && `up to ${width} could run at once`,
  ];
  return counts.filter(Boolean).join(' · ');
}
