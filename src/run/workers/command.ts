import { modeOf } from '../../protocol/mode.ts';
import { secondsLeft } from '../../runtime/caps.ts';
import { perSession } from '../../runtime/context.ts';
import { inform, tellModel } from '../../runtime/notices.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import { runCommandNode } from '../../tools/command.ts';
import { withFirstError } from '../../workspace/output/error-lines.ts';
import { dropCommandWork, restoreCommandWork, saveCommandWork } from '../branch/command-work.ts';
import { checksFor } from '../claim.ts';
import { asFileCommand } from '../proof/run-check.ts';
import { findStep, recordMoves } from '../session-plan.ts';
import type { Worker } from './worker.ts';

const OUTPUT_BYTES_TOLD = 4000;

/** What the latest command printed, and who was told. A later step may be about it, as "fix what the linter found" is. */
export const lastOutputOf = perSession((): { text?: string; conversation?: string } => ({}));

/** For a step with `run:`, which needs no model. */
export function commandWorker(command: string, conversation?: string): Worker {
  let approved: string | undefined;
  let hasWorked = false;
  return {
    claimant: 'run',
    conversation,
    async work({ id, context }) {
      const { session } = context;
      const step = findStep(session, id);
      const isRepeat = hasWorked;
      hasWorked = true;
      if (isRepeat) await dropCommandWork(context);
      else if (step?.hasRun && (await restoreCommandWork(context, id))) {
        inform(session, `The command of step ${id} has run already, so only its check is left.`);
        return { status: 'done' };
      }
      const request = {
        command: approved ?? command,
        timeoutSeconds: secondsLeft(session),
        // On a branch, the step's commit is what undo takes back.
        checkpoint: context.workspace.worktree ? false : undefined,
        note: `Step ${id}: ${oneLine(step?.description ?? '')}`,
        ...asFileCommand(session, command),
      };
      const outcome = await runCommandNode(
        context,
        approved === undefined ? request : { ...request, isApproved: true },
      );
      const { status, summary, result, command: ran = command } = outcome;
      if (status === 'skipped' || status === 'interrupted')
        return { status: 'stopped', reason: `Its command did not run through (${summary}).` };
      if (status === 'failed') {
        const report = `Step ${id} failed.\n$ ${ran}\n${result}`;
        return {
          status,
          reason: `Its command did not succeed (${summary}).`,
          cause: `${oneLine(ran, 60)}: ${withFirstError(summary, result)}`,
          report,
        };
      }
      approved = ran;
      const isSaved = checksFor(session, id).length > 0 && (await saveCommandWork(context, id));
      if (isSaved && findStep(session, id)?.run === command) recordMoves(session, id, [], { facts: { hasRun: true } });
      const { connected, agent } = modeOf(session.invocation);
      const text = `Wilk ran step ${id}.\n$ ${ran}\n${withoutMiddle(result, OUTPUT_BYTES_TOLD)}`;
      if (connected || agent) tellModel(context, text);
      Object.assign(lastOutputOf(session), { text, conversation: context.conversation });
      return { status: 'done' };
    },
  };
}
