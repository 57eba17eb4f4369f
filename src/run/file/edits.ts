// How a session takes a plan's file in: at the start of a run, after each edit, and at the end.
import { Refusal } from '../../../machines/refusal.ts';
import { planChecks } from '../../plan/checks.ts';
import type { DraftStep, DraftTask } from '../../plan/draft.ts';
import { stepsOf } from '../../plan/items.ts';
import { matchDraft } from '../../plan/match.ts';
import type { Plan, PlanSource, Step } from '../../plan/model.ts';
import { revise } from '../../plan/revise.ts';
import type { Session, WorkContext } from '../../runtime/context.ts';
import { inform, warn, warnOnce } from '../../runtime/notices.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import { mark } from '../mark.ts';
import { planOf, recordMoves, recordStatus, redraft } from '../session-plan.ts';
import { fileAt, type PlanFile } from './plan-file.ts';
import { describeWarnings, noItemsIn } from './read.ts';
import type { Planner } from '../planner.ts';

const NEXT_RUN = 'The next run will take the file as it stands, so look at it first.';

/** Throws a `UsageError` for a file that is no plan. */
export function openFile(planner: Planner, path: string): PlanFile {
  const file = fileAt(planner, path);
  file.reopen();
  if (!file.reading.tasks.length) throw new UsageError(noItemsIn(file.name));
  return file;
}

/**
 * Makes the file the session's plan, with its ticks as they stand. `cutShort` is the plan of a session that ended before
 * it could put the file right: a tick that it never proved is not trusted, and a `run:` that it finished is not repeated.
 */
export function loadFile(planner: Planner, file: PlanFile, source: Omit<PlanSource, 'path'>, cutShort?: Plan): void {
  const { session } = planner;
  const { title, tasks, checks, tick } = file.reading;
  const earlier = matchDraft(cutShort, file.reading);
  const before = (item: DraftStep | DraftTask): Step | undefined =>
    earlier.steps.get(item) ??
    (('steps' in item && !item.steps.length ? earlier.tasks.get(item) : undefined) as Step | undefined);
  const isUnproved = (item: DraftStep): boolean => {
    const step = before(item);
    return (
      item.status === 'COMPLETED' &&
      step !== undefined &&
      step.status !== 'COMPLETED' &&
      (Boolean(step.check) || planChecks(cutShort ?? { tasks: [] }).length > 0)
    );
  };
  const trusted = <Item extends DraftStep>(item: Item): Item =>
    isUnproved(item) ? { ...item, status: 'TODO', checkbox: ' ' } : item;
  const draft = {
    tasks: tasks.map((task) => ({ ...trusted(task), steps: task.steps.map(trusted) })),
    checks,
    tick,
    title,
  };
  session.commit({ type: 'load_plan', draft, source: { ...source, path: file.path } });
  file.acknowledge(planOf(session));

  for (const [id, item] of cutShort ? file.itemsIn(planOf(session)) : []) {
    const step = before(item);
    if (isUnproved(item))
      warn(session, `Step ${id} is open again: it was ticked in a run that was cut short, and its check never passed.`);
    if (step?.check && step.status !== 'COMPLETED' && step.check !== item.check)
      warn(
        session,
        `The check of step ${id} is not what it was when the last run was cut short: ${oneLine(step.check, 120)}`,
      );
    if (step?.hasRun && step.run === item.run && (item.status !== 'COMPLETED' || isUnproved(item)))
      recordMoves(session, id, [], { facts: { hasRun: true } });
  }
  mark(planner);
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
    file.wasEdited = true;
    inform(session, `Picked up an edit to ${file.name}.`);
    for (const warning of describeWarnings(file.name, reading)) warnOnce(session, warning);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warn(session, `The edit to ${file.name} changes a check, so this run goes on without it. ${NEXT_RUN}`);
  }
  file.acknowledge(planOf(session), reading);
  return ticked;
}

/**
 * For the end of a turn. Edits that it never took in wait for the next run, except for ticks, which that run would trust.
 * False if the next run has to know more than the file says.
 */
export function leaveFile(planner: Planner, file: PlanFile): boolean {
  const { session } = planner;
  const plan = planOf(session);
  const hasPendingRun = plan.tasks.some(({ steps }) => steps.some(({ hasRun }) => hasRun));
  if (!isReadable(file)) return !hasPendingRun;
  if (file.isEdited && file.reading.tasks.length) {
    const { checkChanges } = revise(plan, file.edits(plan), Date.now());
    if (checkChanges.length) warn(session, `A check in ${file.name} was changed during the run. ${NEXT_RUN}`);
    const unproved = plan.source?.save ? file.unprovedTicks(plan).map(({ id }) => id) : [];
    if (unproved.length)
      warn(session, `No check has passed for step ${unproved.join(', ')}, so its tick is taken out of ${file.name}.`);
    file.acknowledge(plan);
  }
  mark(planner);
  return !hasPendingRun && !file.unprovedTicks(plan).length;
}

/** With no run under way, the file is free to go. */
function isReadable(file: PlanFile): boolean {
  try {
    file.refresh();
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/** After a run, the model is often asked to fix what failed, and may tick the file. Gives those steps, to be claimed. */
export function readLateTicks(session: Session, file: PlanFile): string[] {
  if (!isReadable(file) || !file.isEdited) return [];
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
