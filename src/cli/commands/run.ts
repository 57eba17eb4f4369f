import { resolve } from 'node:path';
import { listSessions } from '../../journal/catalogue.ts';
import { noItemsIn, readPlanFile } from '../../run/file/read.ts';
import { isBusy } from '../../session/tree.ts';
import { UsageError } from '../../text/errors.ts';
import { runOptionsOf, type RunFlags, type SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

/** What can be refused here is, so that no dashboard opens for it. */
export async function runPlanFile(file: string, runFlags: RunFlags, flags: SessionFlags): Promise<void> {
  const isOnBranch = flags.branch !== undefined || flags.unattended || runFlags.jobs !== undefined;
  // Only a run on a branch has a rehearsal.
  if (runFlags.dryRun && !isOnBranch) return runPlanFile(file, runFlags, { ...flags, unattended: true });
  if (!readPlanFile(file, file).tasks.length) throw new UsageError(noItemsIn(file));
  const path = resolve(file);
  const other = isOnBranch
    ? undefined
    : (await listSessions()).find((session) => session.planFile === path && isBusy(session) && !session.branch);
  if (other) throw new UsageError(`Session ${other.id} is working on ${file}. See it with "wilk attach ${other.id}".`);
  return openSession({
    flags,
    intent: { type: 'run_plan', path, ...runOptionsOf(runFlags) },
  });
}
