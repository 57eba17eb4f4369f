// The optional fields of a step. A plan holds only those that say something, which keeps the journal small.
import type { Draft, DraftStep } from './draft.ts';
import type { Plan, Step, StepTraits, Task } from './model.ts';

type Traits = StepTraits & Pick<Step, 'isCheckOnce'>;
type WrittenTraits = Pick<DraftStep, keyof Traits>;

export function traitsOf(written: WrittenTraits): Traits {
  const { isCheckOnce, changes, isOptional, isManual, isCheckOnly, after, wave, choices } = written;
  return {
    ...(isCheckOnce && { isCheckOnce }),
    ...(changes?.length ? { changes } : {}),
    ...(isOptional && { isOptional }),
    ...(isManual && { isManual }),
    ...(isCheckOnly && { isCheckOnly }),
    ...(after && { after }),
    ...(typeof wave === 'number' && { wave }),
    ...(choices?.length ? { choices } : {}),
  };
}

/** The item with these traits in place of its own. */
export function withTraits<Item extends Traits>(item: Item, traits: WrittenTraits): Item {
  const wanted = traitsOf(traits);
  const next = { ...item, ...wanted };
  for (const key of Object.keys(traitsOf(item)) as (keyof Traits)[]) if (!(key in wanted)) delete next[key];
  return next;
}

/** What a draft leaves out stays as it is. */
export function redraftTraits(old: Step, draft: DraftStep): Step {
  const { isCheckOnce = old.isCheckOnce, changes = old.changes, isOptional = old.isOptional } = draft;
  const { after = old.after, wave = old.wave, choices = old.choices } = draft;
  const { isManual = old.isManual, isCheckOnly = old.isCheckOnly } = draft;
  // A done step keeps a check that the draft has dropped, and with it what kind of check that is.
  const keepsCheck = old.status === 'COMPLETED' && draft.check === null;
  return withTraits(old, {
    isCheckOnce: keepsCheck ? old.isCheckOnce : isCheckOnce,
    changes,
    isOptional,
    isManual,
    isCheckOnly,
    after,
    wave,
    choices,
  });
}

/** Each item's id by the id that its position would give it. */
export function idsByPosition(tasks: readonly Task[]): Map<string, string> {
  return new Map(
    tasks.flatMap((task, index): [string, string][] => [
      [`${index + 1}`, task.id],
      ...task.steps.map(({ id }, place): [string, string] => [`${index + 1}.${place + 1}`, id]),
    ]),
  );
}

/** A draft's `after` names positions. In the tasks that were made from it, this turns them into the ids kept there. */
export function withIdsInOrder(tasks: Task[], draft: Draft, old?: Plan): Task[] {
  const ids = idsByPosition(tasks);
  const present = new Set(ids.values());
  const isMoved = (step: Step): boolean => !present.has(step.id);
  // A step that was moved to another task has a new id.
  const gone = new Map(
    old?.tasks.flatMap(({ steps }) => steps.filter(isMoved).map((step) => [step.id, step.description])),
  );
  const byText = new Map(tasks.flatMap(({ steps }) => steps.map(({ id, description }) => [description, id])));
  const follow = (id: string): string | undefined => (present.has(id) ? id : byText.get(gone.get(id) ?? '\n'));
  const resolved = <Item extends Step | Task>(item: Item, written?: DraftStep): Item => {
    const after = item.after?.flatMap((id) => (written?.after ? ids.get(id) : follow(id)) ?? []);
    if (after?.join() === item.after?.join()) return item;
    // With all that it waited for gone, it takes its turn in the file's order.
    return withTraits(item, { ...item, after: after?.length ? after : null });
  };
  return tasks.map((task, index) => {
    const written = draft.tasks[index];
    const steps = task.steps.map((step, place) => resolved(step, written?.steps[place]));
    return steps.some((step, place) => step !== task.steps[place]) ? { ...task, steps } : resolved(task, written);
  });
}
