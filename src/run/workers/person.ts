import type { Step } from '../../plan/model.ts';
import type { Verdict } from '../../runtime/context.ts';
import { hasEdits } from '../file/edits.ts';
import { findStep } from '../session-plan.ts';
import type { Assignment, Worker } from './worker.ts';

const POLL_MS = 500;

/** The question is withdrawn when the step moves or the file changes, since either may be the answer. */
async function ask(
  { turn: { session, signal, workspace, asker }, run: { file } }: Assignment,
  step: Step,
  why: string,
): Promise<Verdict> {
  const controller = new AbortController();
  const withdraw = (): void => controller.abort();
  const stopListening = session.onEvent(({ type }) => {
    if (type.startsWith('plan') && findStep(session, step.id)?.state !== step.state) withdraw();
  });
  signal.addEventListener('abort', withdraw);
  // A watcher would miss a save made as it starts, and lose the file to an editor that saves by renaming.
  const poll = setInterval(() => hasEdits(session, file) && withdraw(), POLL_MS);
  try {
    const subject = [`Step ${step.id}: ${step.description}`, ...step.notes.map((note) => `  ${note}`)].join('\n');
    const notes = [`${why} Do it${workspace.worktree ? ` in ${workspace.root}` : ''}, then answer here or tick it.`];
    const question = { kind: 'step', ruling: 'ask', prompt: 'Is this step done?', subject, notes, asker } as const;
    return await session.confirm(question, controller.signal);
  } finally {
    stopListening();
    signal.removeEventListener('abort', withdraw);
    clearInterval(poll);
  }
}

/** Waits for the user to do a step and say so: by an answer, by Space, or by a tick in the file. */
export function personWorker(why: string): Worker {
  return {
    claimant: 'run',
    async work(assignment) {
      const { turn, id, run } = assignment;
      turn.signal.throwIfAborted();
      if (turn.session.invocation.unattended)
        return { status: 'blocked', reason: `${why} Do it, and tick it in ${run.file.name}.` };
      const step = findStep(turn.session, id);
      const status = step && (await ask(assignment, step, why)).status;
      turn.signal.throwIfAborted();
      if (status === 'approved') return { status: 'done' };
      if (!status || status === 'withdrawn') return { status: 'undecided', reason: why };
      return { status: 'stopped', reason: `${why} Do it, tick it in ${run.file.name}, and run that again.` };
    },
  };
}
