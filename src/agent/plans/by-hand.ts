import type { Step } from '../../plan/model.ts';
import type { Verdict } from '../../tools/context.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import { hasEdits, pickUpEdits } from './file-edits.ts';
import { afterCheck, finish, type Assignment, type Setback } from './assignment.ts';

const POLL_MS = 500;
const NO_MODEL = 'It has no "run:", and no model is set.';

/** The question is withdrawn when the step moves or the file changes, since either may be the answer. */
async function ask({ turn, file }: Assignment, step: Step, why: string): Promise<Verdict> {
  const { session, signal } = turn;
  const controller = new AbortController();
  const withdraw = (): void => controller.abort();
  const stopListening = session.onEvent(({ type }) => {
    if (type.startsWith('plan') && planOf(session).step(step.id)?.state !== step.state) withdraw();
  });
  signal.addEventListener('abort', withdraw);
  // A watcher would miss a save made as it starts, and lose the file to an editor that saves by renaming.
  const poll = setInterval(() => hasEdits(session, file) && withdraw(), POLL_MS);
  try {
    const subject = [`Step ${step.id}: ${step.description}`, ...step.notes.map((note) => `  ${note}`)].join('\n');
    const notes = [`${why} Do it, then answer here or tick it.`];
    const question = { kind: 'step', ruling: 'ask', prompt: 'Is this step done?', subject, notes } as const;
    return await session.confirm(question, controller.signal);
  } finally {
    stopListening();
    signal.removeEventListener('abort', withdraw);
    clearInterval(poll);
  }
}

/** Waits for the user to do a step and say so: by an answer, by Space, or by a tick in the file. */
export async function byHand(assignment: Assignment, why = NO_MODEL): Promise<Setback | undefined> {
  const { turn, file, id } = assignment;
  for (;;) {
    turn.signal.throwIfAborted();
    await pickUpEdits(turn, file);
    const step = await afterCheck(turn, id);
    if (step?.status !== 'IN_PROGRESS' && step?.status !== 'TODO') return undefined;
    turn.signal.throwIfAborted();
    const { status } = await ask(assignment, step, why);
    if (status === 'approved') return finish(assignment);
    if (status !== 'withdrawn')
      return { status: 'stopped', reason: `${why} Do it, tick it in ${file.name}, and run that again.` };
  }
}
