// `wilk run`: hands each step that may start to its worker, and sends what the worker makes along the line.
import type { Semaphore } from '../exec/semaphore.ts';
import type { Item } from '../plan/items.ts';
import type { Ending, Turn } from '../runtime/context.ts';
import { withAssignment } from './assign.ts';
import type { ClaimResult } from './attempt.ts';
import type { Target } from './candidate.ts';
import type { PlanFile } from './file/plan-file.ts';
import type { Planner } from './planner.ts';
import type { Schedule } from './schedule.ts';
import { recordRun } from './session-plan.ts';
import { takeInEdits, workOnStep } from './step.ts';
import type { Workers } from './workers/worker.ts';

/** One launch of `wilk run`. */
export interface PlanRun {
  planner: Planner;
  turn: Turn;
  file: PlanFile;
  schedule: Schedule;
  workers: Workers;
  target: Target;
  /** Held while an edit to the file is taken in. */
  editing: Semaphore;
  /** Each `run:` that the file had when the run began, by its step's id. One that came later may be a model's. */
  commands: ReadonlyMap<string, string>;
  /** On a branch, the steps that the user has ticked in the file. Each is claimed with no work. */
  ticked: Set<string>;
  /** What came of each step's latest claim. A model claims in mid-work, out of the run's sight. */
  results: Map<string, ClaimResult>;
  /** What ends each step that is at work. */
  controllers: Map<string, AbortController>;
  /** What the latest `run:` printed, and who was told. A later step may be about it, as "fix what the linter found" is. */
  lastOutput?: { text: string; conversation: string };
}

/** Keeps as many steps at work as the schedule allows, until it has none left. */
export async function runPlan(run: PlanRun): Promise<Ending> {
  const { planner, turn, schedule, target } = run;
  const working = new Set<Promise<void>>();
  const start = (item: Item): void => {
    const job = withAssignment(run, item, workOnStep)
      .then((failure) => schedule.finish(item, failure))
      .finally(() => working.delete(job));
    working.add(job);
  };
  recordRun(turn.session, { type: 'START' });
  planner.run = run;
  try {
    for (;;) {
      turn.signal.throwIfAborted();
      if (!schedule.hasStopped) await takeInEdits(run, turn, 'run');
      for (let item = schedule.next(); item; item = schedule.next()) start(item);
      if (!working.size) break;
      await Promise.race(working);
    }
    if (planner.branch) await target.finish(turn);
    return schedule.ending();
  } finally {
    await Promise.allSettled(working);
    planner.run = undefined;
    recordRun(turn.session, { type: 'END' });
  }
}
