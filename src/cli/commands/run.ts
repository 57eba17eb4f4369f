import { resolve } from 'node:path';
import { listSessions } from '../../journal/catalogue.ts';
import { noItemsIn, readPlanFile } from '../../run/file/read.ts';
import { isBusy } from '../../session/tree.ts';
import { UsageError } from '../../text/errors.ts';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

/** An unreadable or empty plan is refused here, so that it leaves no session behind. */
export async function runPlanFile(file: string, save: boolean, flags: SessionFlags): Promise<void> {
  if (!readPlanFile(file, file).tasks.length) throw new UsageError(noItemsIn(file));
  const path = resolve(file);
  const other = (await listSessions()).find((session) => session.planFile === path && isBusy(session));
  if (other) throw new UsageError(`Session ${other.id} is working on ${file}. See it with "wilk attach ${other.id}".`);
  return openSession({ flags, intent: { type: 'run_plan', path, save } });
}
