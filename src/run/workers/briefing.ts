import { describePlan } from '../../plan/describe.ts';
import { findItem } from '../../plan/items.ts';
import type { PlanFile } from '../file/plan-file.ts';
import { planOf } from '../session-plan.ts';
import type { Assignment } from './worker.ts';

const STEPS_SHOWN = 12;
const LONGEST_FILE_SHOWN = 8000;

/** The prose around a checklist often holds its rules, and the plan has none of that. */
function introduction({ name, text }: PlanFile): string {
  if (text.length > LONGEST_FILE_SHOWN) return `Read the beginning of ${name} first: it may hold rules for every step.`;
  return `What it says around the steps holds for them too:\n<file path=${JSON.stringify(name)}>\n${text.trim()}\n</file>`;
}

/** What a model is told of a step that is its to do. The first of a conversation also gives it the file. */
export function briefing({ id, turn, file }: Assignment, isFirst: boolean): string {
  const plan = planOf(turn.session);
  const item = findItem(plan, id);
  if (!item) return `Step ${id} has been taken out of the plan. Do nothing.`;
  const { description, notes, check } = item.step;
  const line = file.itemsIn(plan).get(id)?.line;
  const taskNotes = item.task.id === id ? [] : item.task.notes;
  return [
    `The user is running ${file.name}.`,
    ...(isFirst ? [introduction(file)] : []),
    describePlan(plan, { most: STEPS_SHOWN, around: id }),
    '',
    `Do step ${id} now, and no other: ${description}`,
    ...notes.map((note) => `- ${note}`),
    ...taskNotes.map((note) => `- Of its task as a whole: ${note}`),
    ...(line === undefined ? [] : [`It is at line ${line + 1} of the file, where the text around it may say more.`]),
    ...(check === null ? [] : [`Completing it runs this check, which must pass: ${check}`]),
    `Then complete step ${id} in the plan, or mark it FAILED or BLOCKED and say why. Wilk marks the file itself.`,
  ].join('\n');
}
