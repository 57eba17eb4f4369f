import { modeOf } from '../../protocol/mode.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import { runCommandRow } from '../../tools/command.ts';
import { tellModel } from '../../tools/notices.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import { pickUpEdits } from './file-edits.ts';
import { afterCheck, finish, type Assignment, type Setback } from './assignment.ts';

const OUTPUT_BYTES_TOLD = 4000;

/** A step with `run:`, which needs no model. */
export async function byCommand(assignment: Assignment, command: string): Promise<Setback | undefined> {
  const { turn, file, id, place } = assignment;
  const plan = planOf(turn.session);
  const note = `Step ${id}: ${oneLine(plan.step(id)?.description ?? '')}`;
  const {
    status,
    summary,
    result,
    command: ran = command,
  } = await runCommandRow(place, { command, origin: 'plan', note });
  if (status === 'skipped' || status === 'interrupted')
    return { status: 'stopped', reason: `Its command did not run through (${summary}).` };
  if (status === 'failed') {
    await afterCheck(turn, id);
    plan.moveTo(id, 'FAILED');
    return {
      status,
      reason: `Its command did not succeed (${summary}).`,
      report: `Step ${id} failed.\n$ ${ran}\n${result}`,
    };
  }
  // A later step in prose may be about this output, as "fix what the linter found" is.
  if (modeOf(turn.session.invocation).connected)
    tellModel(turn.session, `Wilk ran step ${id}.\n$ ${ran}\n${withoutMiddle(result, OUTPUT_BYTES_TOLD)}`);
  await pickUpEdits(turn, file);
  return finish(assignment);
}
