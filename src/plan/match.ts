import type { Draft, DraftStep, DraftTask } from './draft.ts';
import type { Plan, Step, Task } from './model.ts';
import { withoutOwnNumber } from './title.ts';

/** Which item of the plan each item of a draft stands for. */
export interface Matches {
  tasks: Map<DraftTask, Task>;
  steps: Map<DraftStep, Step>;
}

/** An empty key matches nothing. */
type Key<Shape> = (item: Shape) => string | undefined;
type Identity = Pick<DraftStep, 'id' | 'text' | 'run' | 'check'>;
type TaskIdentity = Identity & { steps: Identity[] };

/** Neither the letter case nor a number in front makes it another item. */
const wording = (item?: Identity): string => (item ? `:${item.text.replace(/^\d[\d.]*\s+/, '').toLowerCase()}` : '');
/** As a model is shown it, and may write it back. */
const shownWording = (item: Identity): string => wording({ text: withoutOwnNumber(item.text) });
const commands = ({ run, check }: Identity): string => (run || check ? JSON.stringify([run, check]) : '');

const TASK_KEYS: Key<TaskIdentity>[] = [
  ({ id }) => id,
  (task) => wording(task) + wording(task.steps[0]),
  wording,
  shownWording,
  ({ steps }) => wording(steps[0]),
  ({ steps }) => wording(steps.at(-1)),
];
const STEP_KEYS: Key<Identity>[] = [
  ({ id }) => id,
  (step) => wording(step) + commands(step),
  wording,
  shownWording,
  commands,
  ({ check }) => check ?? '',
];

const ofStep = (step: Step): Identity => ({ id: step.id, text: step.description, run: step.run, check: step.check });
const ofTask = (task: Task): TaskIdentity => ({ id: task.id, text: task.title, steps: task.steps.map(ofStep) });

/** Pairs by each key in turn, the surest first, and equal ones in their order. Gives the old items left over. */
function pair<Shape, New extends Shape, Old>(
  pairs: Map<New, Old>,
  [drafts, olds]: [readonly New[], readonly Old[]],
  shapeOf: (old: Old) => Shape,
  keys: Key<Shape>[],
): Old[] {
  const left = new Map(olds.map((old) => [old, shapeOf(old)]));
  for (const keyOf of keys) {
    const waiting = new Map<string | undefined, Old[]>();
    for (const [old, shape] of [...left].reverse()) {
      const key = keyOf(shape);
      if (key && !waiting.get(key)?.push(old)) waiting.set(key, [old]);
    }
    for (const draft of drafts) {
      const old = pairs.has(draft) ? undefined : waiting.get(keyOf(draft))?.pop();
      if (old === undefined) continue;
      pairs.set(draft, old);
      left.delete(old);
    }
  }
  return [...left.keys()];
}

export function matchDraft(plan: Plan | undefined, draft: Draft): Matches {
  const matches: Matches = { tasks: new Map(), steps: new Map() };
  const dropped = pair(matches.tasks, [draft.tasks, plan?.tasks ?? []], ofTask, TASK_KEYS);
  const strays = [...matches.tasks].flatMap(([{ steps }, task]) =>
    pair(matches.steps, [steps, task.steps], ofStep, STEP_KEYS),
  );
  // What is left may have moved to another task.
  const drafts = draft.tasks.flatMap(({ steps }) => steps);
  pair(matches.steps, [drafts, [...strays, ...dropped.flatMap(({ steps }) => steps)]], ofStep, STEP_KEYS);
  return matches;
}
