import { describePlan } from '../../plan/describe.ts';
import { findItem } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import type { PlanFile } from '../../tools/plan/plan-file.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Turn } from '../agent.ts';
import type { Assignment } from './assignment.ts';

const STEPS_SHOWN = 12;
const LONGEST_FILE_SHOWN = 8000;

const introduced = new WeakSet<Turn>();

/** The prose around a checklist often holds its rules, and the plan has none of that. */
function introduction({ name, text }: PlanFile): string {
  if (text.length > LONGEST_FILE_SHOWN) return `Read the beginning of ${name} first: it may hold rules for every step.`;
  return `What it says around the steps holds for them too:\n<file path=${JSON.stringify(name)}>\n${text.trim()}\n</file>`;
}

/** What the model is told of a step that is its to do. The first of a run also gives it the file. */
export function briefing({ turn, file }: Assignment, { id, description, notes, check }: Step): string {
  const { current } = planOf(turn.session);
  const line = file.itemsIn(current).get(id)?.line;
  const task = findItem(current, id)?.task;
  const taskNotes = task?.id === id ? [] : (task?.notes ?? []);
  const isFirst = !introduced.has(turn);
  introduced.add(turn);
  return [
    `The user is running ${file.name}.`,
    ...(isFirst ? [introduction(file)] : []),
    describePlan(current, { most: STEPS_SHOWN, around: id }),
    '',
    `Do step ${id} now, and no other: ${description}`,
    ...notes.map((note) => `- ${note}`),
    ...taskNotes.map((note) => `- Of its task as a whole: ${note}`),
    ...(line === undefined ? [] : [`It is at line ${line + 1} of the file, where the text around it may say more.`]),
    ...(check === null ? [] : [`Completing it runs this check, which must pass: ${check}`]),
    `Then complete step ${id} in the plan, or mark it FAILED or BLOCKED and say why. Wilk marks the file itself.`,
  ].join('\n');
}
