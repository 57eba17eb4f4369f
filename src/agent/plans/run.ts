import { describePlan } from '../../plan/describe.ts';
import { firstOpen, stepsOf, type Item } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import { modeOf } from '../../protocol/mode.ts';
import { UsageError } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Session } from '../../tools/context.ts';
import { inform, tellModel, warn } from '../../tools/notices.ts';
import type { PlanFile } from '../../tools/plan/plan-file.ts';
import { describeDoubts, noItemsIn } from '../../tools/plan/read-file.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Ending, Turn } from '../agent.ts';
import { placeUnder } from '../subtasks.ts';
import { byCommand } from './by-command.ts';
import { byHand } from './by-hand.ts';
import { byModel } from './by-model.ts';
import { leaveFile, pickUpEdits } from './file-edits.ts';
import { afterCheck, type Assignment, type Setback } from './assignment.ts';

const HELD_NAMED = 3;

function nameOf({ id, description }: Step): string {
  return `Step ${id} (${oneLine(description, 80)})`;
}

async function attempt(assignment: Assignment, step: Step): Promise<Setback | undefined> {
  const { session } = assignment.turn;
  const plan = planOf(session);
  plan.reached = step.id;
  plan.moveTo(step.id, 'IN_PROGRESS');
  try {
    if (step.run !== null) return await byCommand(assignment, step.run);
    return await (modeOf(session.invocation).connected ? byModel(assignment) : byHand(assignment));
  } finally {
    // Nobody is at work on it any more, and it has no outcome.
    if (plan.step(step.id)?.state === 'doing') plan.moveTo(step.id, step.status);
  }
}

function holdTheRest(session: Session, { id }: Step): void {
  const plan = planOf(session);
  plan.change({ type: 'hold_steps', after: id });
  const held = plan.current.tasks.flatMap(stepsOf).filter(({ state }) => state === 'held');
  const named = held.slice(0, HELD_NAMED).map((step) => `${step.id} ${oneLine(step.description, 60)}`);
  const more = held.length > HELD_NAMED ? `, and ${held.length - HELD_NAMED} more` : '';
  if (held.length) warn(session, `Now blocked: ${named.join('; ')}${more}`);
}

/** Works one step. Gives an ending if the run can't go on past it. */
async function work(turn: Turn, file: PlanFile, { task, step }: Item): Promise<Ending | undefined> {
  const { session } = turn;
  const assignment = { turn, file, id: step.id, place: placeUnder(turn, task, step.id) };
  const setback = step.state === 'blocked' ? undefined : await attempt(assignment, step);
  turn.signal.throwIfAborted();
  const after = await afterCheck(turn, step.id);
  if (!after || after.status === 'COMPLETED') return undefined;

  if (setback?.report) tellModel(session, setback.report);
  const ending = (status: Setback['status'], ...words: (string | undefined)[]): Ending => ({
    status,
    reason: [nameOf(after), ...words].filter(Boolean).join(' '),
  });
  // A step that failed in an earlier run, and was not tried in this one, has not failed again.
  const hasFailed = after.status === 'FAILED' && setback?.status !== 'stopped';
  if (!hasFailed && after.status !== 'BLOCKED')
    return ending(setback?.status ?? 'stopped', 'is not done.', setback?.reason);
  holdTheRest(session, after);
  if (hasFailed) return ending('failed', 'failed.', setback?.reason, `Mend that, and run ${file.name} again.`);
  const isMarked = step.state === 'blocked' || [after.checkbox, task.checkbox].includes('B');
  return ending('stopped', 'is blocked.', isMarked ? `Clear its [B] in ${file.name} to go on.` : 'The reply says why.');
}

async function workThrough(turn: Turn, file: PlanFile): Promise<Ending> {
  const plan = planOf(turn.session);
  // A step that resets the file, as `git checkout .` does, must not send the run round for ever.
  const worked = new Map<string, string>();
  const isNew = ({ id, description }: Step): boolean => worked.get(id) !== description;
  for (;;) {
    turn.signal.throwIfAborted();
    await pickUpEdits(turn, file);
    const next = firstOpen(plan.current, isNew);
    if (!next) break;
    if (next.step.state === 'checking') {
      await afterCheck(turn, next.step.id);
      continue;
    }
    worked.set(next.step.id, next.step.description);
    const ending = await work(turn, file, next);
    if (ending) return ending;
  }
  const reopened = firstOpen(plan.current)?.step;
  if (!reopened) return { status: 'completed' };
  return {
    status: 'stopped',
    reason: `${nameOf(reopened)} was reopened after it ran. Run ${file.name} again to redo it.`,
  };
}

export function openPlanFile(session: Session, path: string): PlanFile {
  const file = planOf(session).fileAt(path);
  file.refresh();
  if (!file.reading.tasks.length) throw new UsageError(noItemsIn(file.name));
  return file;
}

/** `wilk run`: works through a file that has been read, in order, until a step fails or can't be done. */
export async function runPlanFile(turn: Turn, file: PlanFile, save: boolean): Promise<Ending> {
  const { session } = turn;
  const plan = planOf(session);
  const { tasks, tick } = file.reading;
  plan.change({ type: 'load_plan', draft: { tasks, tick }, source: { path: file.path, save } });
  file.acknowledge(plan.current);
  for (const doubt of describeDoubts(file.name, file.reading)) warn(session, doubt);
  if (!firstOpen(plan.current)) {
    inform(session, `Every step of ${file.name} is ticked, so nothing was run.`);
  }
  plan.isRunning = true;
  try {
    return await workThrough(turn, file);
  } finally {
    plan.isRunning = false;
    plan.reached = undefined;
    leaveFile(session, file);
    tellModel(session, `The user's run of ${file.name} has ended. ${describePlan(plan.current)}`);
  }
}
