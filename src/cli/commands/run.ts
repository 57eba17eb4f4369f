import { resolve } from 'node:path';
import { UsageError } from '../../text/errors.ts';
import { noItemsIn, readPlanFile } from '../../tools/plan/read-file.ts';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

/** An unreadable or empty plan is refused here, so that it leaves no session behind. */
export function runPlan(file: string, save: boolean, flags: SessionFlags): Promise<void> {
  if (!readPlanFile(file, file).tasks.length) throw new UsageError(noItemsIn(file));
  return openSession({ flags, intent: { type: 'run_plan', path: resolve(file), save } });
}
