import type { WorkContext } from '../runtime/context.ts';
import type { CheckResult } from './check-result.ts';
import type { Proved } from './prove.ts';
import { recordMoves, recordRun } from './session-plan.ts';

/** Makes a proved step done. Its work is in place already, so that is only a matter of record. */
export function land({ session }: WorkContext, { id, check }: Proved): CheckResult {
  // First, since the run machine refuses a step that is not proved.
  recordRun(session, { type: 'LAND', id });
  recordMoves(session, id, [check === null ? 'CLAIM' : 'PASS'], check ?? undefined);
  if (check === null) return { id, outcome: 'completed', report: `Step ${id} is completed.` };
  return { id, outcome: 'verified', report: `Step ${id} is verified: \`${check}\` passed.` };
}
