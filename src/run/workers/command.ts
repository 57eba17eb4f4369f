import { modeOf } from '../../protocol/mode.ts';
import { tellModel } from '../../runtime/notices.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import { runCommandNode } from '../../tools/command.ts';
import { findStep } from '../session-plan.ts';
import type { Worker } from './worker.ts';

const OUTPUT_BYTES_TOLD = 4000;

/** For a step with `run:`, which needs no model. */
export function commandWorker(command: string): Worker {
  return {
    claimant: 'run',
    async work({ id, context }) {
      const note = `Step ${id}: ${oneLine(findStep(context.session, id)?.description ?? '')}`;
      const outcome = await runCommandNode(context, { command, origin: 'plan', note });
      const { status, summary, result, command: ran = command } = outcome;
      if (status === 'skipped' || status === 'interrupted')
        return { status: 'stopped', reason: `Its command did not run through (${summary}).` };
      if (status === 'failed')
        return {
          status,
          reason: `Its command did not succeed (${summary}).`,
          report: `Step ${id} failed.\n$ ${ran}\n${result}`,
        };
      // A later step in prose may be about this output, as "fix what the linter found" is.
      if (modeOf(context.session.invocation).connected)
        tellModel(context, `Wilk ran step ${id}.\n$ ${ran}\n${withoutMiddle(result, OUTPUT_BYTES_TOLD)}`);
      return { status: 'done' };
    },
  };
}
