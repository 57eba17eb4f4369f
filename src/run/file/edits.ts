// How a session takes a plan's file in: at the start of a run, after each edit, and at the end.
import { Refusal } from '../../../machines/refusal.ts';
import { firstOpen, stepsOf } from '../../plan/items.ts';
import { revise } from '../../plan/revise.ts';
import type { Session, WorkContext } from '../../runtime/context.ts';
import { inform, warn, warnOnce } from '../../runtime/notices.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import { mark } from '../mark.ts';
import { planOf, recordPlan, recordStatus, redraft } from '../session-plan.ts';
import { fileAt, type PlanFile } from './plan-file.ts';
import { describeWarnings, noItemsIn } from './read.ts';

const NEXT_RUN = 'The next run will take the file as it stands, so look at it first.';

/** Throws a `UsageError` for a file that is no plan. */
export function openFile(session: Session, path: string): PlanFile {
  const file = fileAt(session, path);
  file.refresh();
  if (!file.reading.tasks.length) throw new UsageError(noItemsIn(file.name));
  return file;
}

/** Makes the file the session's plan, with its ticks as they stand. */
export function loadFile(session: Session, file: PlanFile, save: boolean): void {
  const { tasks, checks, tick } = file.reading;
  recordPlan(session, { type: 'load_plan', draft: { tasks, checks, tick }, source: { path: file.path, save } });
  file.acknowledge(planOf(session));
  for (const warning of describeWarnings(file.name, file.reading)) warn(session, warning);
  if (!firstOpen(planOf(session))) inform(session, `Every step of ${file.name} is ticked, so nothing was run.`);
}

/** A file that is gone, or caught empty in the middle of a save, is not an edit to the plan. */
export function hasEdits(session: Session, file: PlanFile): boolean {
  try {
    file.refresh();
  } catch (error) {
    warnOnce(session, `The run goes on with the plan as it was. ${messageOf(error)}`);
    return false;
  }
  return file.isEdited && file.reading.tasks.length > 0;
}

/** Makes the plan follow an edit during a run, and gives the newly ticked steps to claim. Undefined if there is no edit. */
export async function readEdits(context: WorkContext, file: PlanFile): Promise<string[] | undefined> {
  const { session } = context;
  if (!hasEdits(session, file)) return undefined;
  const { reading } = file;
  let ticked: string[] = [];
  try {
    ticked = await redraft(context, file.edits(planOf(session)), { author: `An edit to ${file.name}` });
    inform(session, `Picked up an edit to ${file.name}.`);
    for (const warning of describeWarnings(file.name, reading)) warnOnce(session, warning);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warn(session, `The edit to ${file.name} changes a check, so this run goes on without it. ${NEXT_RUN}`);
  }
  file.acknowledge(planOf(session), reading);
  return ticked;
}

/** Edits that a run never took in wait for the next, except for ticks, which that one would trust. */
export function leaveFile(session: Session, file: PlanFile): void {
  if (!hasEdits(session, file)) return;
  const plan = planOf(session);
  const { checkChanges } = revise(plan, file.edits(plan), Date.now());
  if (checkChanges.length) warn(session, `A check in ${file.name} was changed during the run. ${NEXT_RUN}`);
  file.acknowledge(plan);
  mark(session);
}

/** After a run, the model is often asked to fix what failed, and may tick the file. Gives those steps, to be claimed. */
export function readLateTicks(session: Session, file: PlanFile): string[] {
  try {
    file.refresh();
  } catch (error) {
    // With no run under way, the file is free to go.
    if (error instanceof UsageError) return [];
    throw error;
  }
  if (!file.isEdited) return [];
  const plan = planOf(session);
  for (const { id, status, check } of plan.tasks.flatMap(stepsOf)) {
    if (status !== 'COMPLETED' && check !== null && file.itemsIn(plan).get(id)?.check !== check)
      warnOnce(session, `The check of step ${id} is not the same in ${file.name} as in this session. ${NEXT_RUN}`);
  }
  const ticked = file.newTicks(plan);
  file.acknowledge(plan);
  for (const { id, status } of ticked) if (status === 'BLOCKED') recordStatus(session, id, 'TODO');
  return ticked.map(({ id }) => id);
}
