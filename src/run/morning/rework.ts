// Hands one step back to its worker in the course of a landing. It goes along the line like any other.
import { Semaphore } from '../../exec/semaphore.ts';
import { findItem, stepsOf } from '../../plan/items.ts';
import type { Turn } from '../../runtime/context.ts';
import { UsageError } from '../../text/errors.ts';
import { withAssignment } from '../assign.ts';
import type { Branch } from '../branch/branch.ts';
import type { Reopening } from '../branch/reopening.ts';
import type { Target } from '../candidate.ts';
import { fileAt, type PlanFile } from '../file/plan-file.ts';
import type { PlanRun } from '../run.ts';
import { workOnStep } from '../step.ts';
import { Schedule } from '../schedule.ts';
import { findStep, planOf, recordMoves, recordRun } from '../session-plan.ts';
import { workersFor } from '../start.ts';
import { NotLanded } from './not-landed.ts';

/** A landing goes by the plan as it was run, so the file may have changed since, or be gone. */
function fileOf({ planner, session }: Branch): PlanFile {
  const file = fileAt(planner, planOf(session).source?.path ?? '');
  try {
    file.reopen();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  file.acknowledge(planOf(session));
  return file;
}

/** Throws `NotLanded` unless the step is done again afterwards. */
export async function rework(branch: Branch, turn: Turn, id: string, reopening: Reopening): Promise<void> {
  const { planner, session } = branch;
  if (findStep(session, id)?.status === 'COMPLETED') recordMoves(session, id, ['REOPEN']);
  const [file, plan] = [fileOf(branch), planOf(session)];
  const item = findItem(plan, id);
  if (!item) throw new NotLanded('failed', 'It is no longer in the plan.', id);
  const terms = { fileName: file.name, jobs: 1, keepGoing: true };
  const run: PlanRun = {
    planner,
    turn,
    file,
    schedule: new Schedule(session, terms),
    target: branch.target as Target,
    workers: workersFor(session, terms),
    editing: new Semaphore(1),
    commands: new Map(plan.tasks.flatMap(stepsOf).flatMap((step) => (step.run === null ? [] : [[step.id, step.run]]))),
    ticked: new Set(),
    results: new Map(),
    controllers: new Map(),
  };
  // A `run:` step starts from scratch, without its old commit.
  branch.reopened.set(id, item.step.run === null ? reopening : { ...reopening, work: undefined });
  recordRun(session, { type: 'START' });
  planner.run = run;
  try {
    const failure = await withAssignment(run, item, workOnStep);
    const step = findStep(session, id);
    if (step?.status !== 'COMPLETED')
      throw new NotLanded('failed', step?.reason ?? failure?.reason ?? 'Its worker stopped.', id);
  } finally {
    planner.run = undefined;
    run.schedule.close();
    recordRun(session, { type: 'END' });
  }
}
