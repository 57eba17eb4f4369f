import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describePlan } from '../../plan/describe.ts';
import { findItem, stepsOf } from '../../plan/items.ts';
import { MAIN } from '../../protocol/conversations.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { PlanFile } from '../file/plan-file.ts';
import { mayExcuse } from '../gates/added-tests.ts';
import { planOf } from '../session-plan.ts';
import { checksOf } from '../step-checks.ts';
import type { Assignment } from './worker.ts';

const STEPS_SHOWN = 12;
const NOTES_SHOWN = 12;
const NOTE_LENGTH = 300;
const SUBJECTS_SHOWN = 6;
const LONGEST_FILE_SHOWN = 8000;

/** The lines of the file that are no item, and under none. */
export function proseOf({ text, reading }: PlanFile): string {
  const items = new Set(reading.tasks.flatMap((task) => [task, ...task.steps]).map(({ line }) => line));
  const prose = text.split(/\r\n?|\n/).filter((line, index) => !items.has(index) && !/^\s/.test(line));
  return prose
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** The prose around a checklist often holds its rules, and the plan has none of that. */
function introduction(file: PlanFile, wantsWhole: boolean, { workspace }: WorkContext): string {
  const text = wantsWhole && file.text.length <= LONGEST_FILE_SHOWN ? file.text.trim() : proseOf(file);
  if (text.length > LONGEST_FILE_SHOWN)
    return `Read the beginning of ${existsSync(resolve(workspace.root, file.name)) ? file.name : file.path} first: it may hold rules for every step.`;
  return (
    text &&
    `What it says around the steps holds for them too:\n<file path=${JSON.stringify(file.name)}>\n${text}\n</file>`
  );
}

/** For a conversation that has not seen the steps before: what each left, and which did not land. */
function notesOfEarlierSteps({ id, turn: { session } }: Assignment): string[] {
  const notes = planOf(session)
    .tasks.flatMap(stepsOf)
    .flatMap(({ id: other, status, state, reason, description }) => {
      const { note, files = [], commit } = session.state.record.steps.get(other) ?? {};
      const name = `- ${other} ${oneLine(description, 80)}:`;
      if (status === 'COMPLETED')
        return commit && (note || files.length)
          ? [
              [name, note && oneLine(note, NOTE_LENGTH), files.length && `(${listOf(files, 5)})`]
                .filter(Boolean)
                .join(' '),
            ]
          : [];
      return reason && other !== id && state !== 'held'
        ? [`${name} did not land, so its work is not here (${oneLine(reason, 200)})`]
        : [];
    });
  return notes.length ? ['Notes from the steps before:', ...notes.slice(-NOTES_SHOWN)] : [];
}

/** What the step is, and what proves it. */
function orders({ id, turn, run: { file, planner } }: Assignment): string[] {
  const plan = planOf(turn.session);
  const item = findItem(plan, id);
  if (!item) return [`Step ${id} has been taken out of the plan. Do nothing.`];
  const { description, notes, changes } = item.step;
  const line = file.itemsIn(plan).get(id)?.line;
  const taskNotes = item.task.id === id ? [] : item.task.notes;
  const checks = checksOf(plan, item);
  const mayLeaveRed = checks.some((check) => check !== item.step.check && mayExcuse(plan, check, { unlanded: [id] }));
  const { keptAt } = turn.session.state.record.steps.get(id) ?? {};
  return [
    `Do step ${id} now, and no other: ${description}`,
    ...notes.map((note) => `- ${note}`),
    ...taskNotes.map((note) => `- Of its task as a whole: ${note}`),
    ...(line === undefined ? [] : [`It is at line ${line + 1} of the file, where the text around it may say more.`]),
    ...checks.map((check) => `Completing it runs this check, which must pass: ${check}`),
    ...(mayLeaveRed ? ['If this step is to write tests that fail for now, those are not held against it.'] : []),
    ...(checks.length
      ? [
          `Leave the existing tests as they are${changes ? `, except for ${changes.join(', ')}` : ''}. New tests are welcome.`,
        ]
      : []),
    ...(planner.branch?.reopened.get(id)?.told ??
      (keptAt ? [`Earlier work on it, which did not land, is in "git show ${keptAt}".`] : [])),
  ];
}

function howToEnd({ id, turn: { workspace, session } }: Assignment): string {
  const onBranch = workspace.worktree
    ? ", with a line of what later steps should know as the reason, and a subject for its commit. Wilk commits it, so don't"
    : '';
  const alone = session.invocation.unattended ? ' Nobody is there to answer questions.' : '';
  return `Then complete step ${id} in the plan${onBranch}. If it can't be done, mark it BLOCKED and say why. Wilk marks the file itself.${alone}`;
}

/**
 * What a model is told of a step that is its to do. The first of a conversation also gives it the file. `ending` says
 * how to end the step, for an agent that has no plan tool.
 */
export async function briefing(
  assignment: Assignment,
  isFirst: boolean,
  ending = howToEnd(assignment),
): Promise<string> {
  const { id, turn, run, learnt } = assignment;
  const { file, lastOutput: output } = run;
  const isFresh = isFirst && (turn.workspace.worktree !== undefined || turn.conversation !== MAIN);
  const subjects = isFirst ? ((await run.planner.branch?.recentSubjects()) ?? []).slice(0, SUBJECTS_SHOWN) : [];
  return [
    `The user is running ${file.name}.`,
    ...(isFirst ? [introduction(file, true, turn)] : []),
    ...(subjects.length
      ? ["The subjects of the project's recent commits:", ...subjects.map((each) => `  ${each}`)]
      : []),
    ...(isFresh ? notesOfEarlierSteps(assignment) : []),
    ...(isFresh && output && output.conversation !== turn.conversation ? [output.text] : []),
    describePlan(planOf(turn.session), { most: STEPS_SHOWN, around: id }),
    ...(learnt ? [learnt] : []),
    '',
    ...orders(assignment),
    ending,
  ].join('\n');
}

/** What of a briefing a compaction must keep word for word. */
export function standingOrders(assignment: Assignment): string {
  const { file } = assignment.run;
  return [
    `The user is running ${file.name}.`,
    introduction(file, false, assignment.turn),
    ...orders(assignment),
    howToEnd(assignment),
  ]
    .filter(Boolean)
    .join('\n');
}
