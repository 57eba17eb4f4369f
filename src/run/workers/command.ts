import { modeOf } from '../../protocol/mode.ts';
import { secondsLeft } from '../../runtime/caps.ts';
import { inform, tellModel } from '../../runtime/notices.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import { runCommandNode } from '../../tools/command.ts';
import { withFirstError } from '../../workspace/output/error-lines.ts';
import { dropCommandWork, restoreCommandWork, saveCommandWork } from '../branch/command-work.ts';
import { checksFor } from '../attempt.ts';
import { asFileCommand } from '../check-runner.ts';
import { findStep, recordMoves } from '../session-plan.ts';
import type { Worker } from './worker.ts';

const OUTPUT_BYTES_TOLD = 4000;

/** For a step with `run:`, which needs no model. */
export function commandWorker(command: string, conversation?: string): Worker {
  let approved: string | undefined;
  let hasWorked = false;
  return {
    claimant: 'run',
    conversation,
    async work({ id, context, run }) {
      const { branch } = run.planner;
      const { session } = context;
      const step = findStep(session, id);
      const isRepeat = hasWorked;
      hasWorked = true;
      if (isRepeat) await dropCommandWork(branch, context);
      else if (step?.hasRun && (await restoreCommandWork(branch, context, id))) {
        inform(session, `The command of step ${id} has run already, so only its check is left.`);
        return { status: 'done' };
      }
      const request = {
        command: approved ?? command,
        timeoutSeconds: secondsLeft(session),
        // On a branch, the step's commit is what undo takes back.
        checkpoint: branch ? false : undefined,
        note: `The command of step ${id}: ${oneLine(step?.description ?? '')}`,
        ...asFileCommand(run.planner, command),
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
      const isSaved = checksFor(session, id).length > 0 && (await saveCommandWork(branch, context, id));
      if (isSaved && findStep(session, id)?.run === command) recordMoves(session, id, [], { facts: { hasRun: true } });
      const { connected, agent } = modeOf(session.invocation);
      const text = `Wilk ran step ${id}.\n$ ${ran}\n${withoutMiddle(result, OUTPUT_BYTES_TOLD)}`;
      if (connected || agent) tellModel(context, text);
      run.lastOutput = { text, conversation: context.conversation };
      return { status: 'done' };
    },
  };
}
