// A plan as its difference from the one before, so that a journal grows with the edits and not with the plan's size.
import type { TaskHead } from './items.ts';
import type { Plan, Step } from './model.ts';

/** The ids of the first and last of some neighbouring items that are unchanged. */
type Unchanged = [first: string, last: string];

export type PlanDelta = Omit<Plan, 'tasks'> & { tasks: (Unchanged | (TaskHead & { steps: (Unchanged | Step)[] }))[] };

/** Goes by identity, since an item that a change leaves alone stays the same object. */
function pack<Item extends { id: string }, Changed>(
  olds: readonly Item[],
  news: readonly Item[],
  whole: (item: Item) => Changed,
): (Unchanged | Changed)[] {
  const places = new Map(olds.map((old, index) => [old, index]));
  const packed: (Unchanged | Changed)[] = [];
  let open: { range: Unchanged; next: number } | undefined;
  for (const item of news) {
    const place = places.get(item);
    if (place === undefined) {
      packed.push(whole(item));
      open = undefined;
    } else if (open?.next === place) {
      open.range[1] = item.id;
      open.next++;
    } else {
      open = { range: [item.id, item.id], next: place + 1 };
      packed.push(open.range);
    }
  }
  return packed;
}

function unpack<Item extends { id: string }, Changed>(
  olds: readonly Item[],
  packed: (Unchanged | Changed)[],
  whole: (changed: Changed) => Item,
): Item[] {
  const places = new Map(olds.map(({ id }, index) => [id, index]));
  return packed.flatMap((part) => {
    if (!Array.isArray(part)) return [whole(part)];
    const [first, last] = part.map((id) => places.get(id));
    // The items can be missing only if the line that added them was damaged.
    return first === undefined || last === undefined ? [] : olds.slice(first, last + 1);
  });
}

function stepsById({ tasks }: Plan): Map<string, Step[]> {
  return new Map(tasks.map(({ id, steps }) => [id, steps]));
}

export function deltaBetween(old: Plan, next: Plan): PlanDelta {
  const oldSteps = stepsById(old);
  const tasks = pack(old.tasks, next.tasks, (task) => ({
    ...task,
    steps: pack(oldSteps.get(task.id) ?? [], task.steps, (step) => step),
  }));
  return { ...next, tasks };
}

export function applyDelta(old: Plan, delta: PlanDelta): Plan {
  const oldSteps = stepsById(old);
  const tasks = unpack(old.tasks, delta.tasks, (task) => ({
    ...task,
    steps: unpack(oldSteps.get(task.id) ?? [], task.steps, (step) => step),
  }));
  return { ...delta, tasks };
}
