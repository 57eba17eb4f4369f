import type { Event } from '../protocol/events.ts';
import type { Run } from '../protocol/run-events.ts';

/** Keeps only the attempts that hold something, so that the fold doesn't grow with the plan. Tries last for a turn. */
export function foldRun(run: Run, event: Event): Run {
  if (event.type === 'turn_opened') return { status: 'idle', attempts: {} };
  if (event.type !== 'run') return run;
  const attempts = { ...run.attempts };
  if (event.step) {
    const { id, attempt } = event.step;
    const isUnderWay = attempt.stage === 'proving' || attempt.stage === 'proved' || attempt.conversation !== undefined;
    if (isUnderWay || attempt.misses) attempts[id] = attempt;
    else delete attempts[id];
  }
  return { status: event.status, attempts };
}

/** The step that a conversation's worker has been given. */
export function assignedStep({ attempts }: Run, conversation: string): string | undefined {
  return Object.keys(attempts).find((id) => attempts[id]?.conversation === conversation);
}
