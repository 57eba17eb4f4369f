import { setup } from 'xstate';
import { advance } from './advance.ts';
import { moveAttempt, type Attempt, type AttemptMove } from './attempt.ts';
import { Refusal } from './refusal.ts';

/** `idle` still has attempts, since a model's own plan and the user's ticks are checked outside any run. */
export type RunStatus = 'idle' | 'running';

export interface Run {
  status: RunStatus;
  /** By step id. */
  attempts: Record<string, Attempt>;
}

export type RunMove = { type: 'START' | 'END' } | (AttemptMove & { id: string });

/** A run of a plan. Any number of steps can be active in it, each in an attempt of its own. */
export const runMachine = setup({
  types: { context: {} as Pick<Run, 'attempts'>, events: {} as { type: 'START' | 'END' } },
  guards: {
    noneIsActive: ({ context }) => Object.values(context.attempts).every(({ conversation }) => !conversation),
  },
}).createMachine({
  id: 'run',
  context: { attempts: {} },
  initial: 'idle',
  states: {
    idle: { on: { START: 'running' } },
    running: { on: { END: { guard: 'noneIsActive', target: 'idle' } } },
  },
});

export function moveRun({ status, attempts }: Run, move: RunMove): Run {
  if (!('id' in move))
    return { status: advance(runMachine, { value: status, context: { attempts } }, move).value, attempts };
  if (move.type === 'ASSIGN' && status === 'idle') throw new Refusal('Only a run gives a step to a worker.');
  return { status, attempts: { ...attempts, [move.id]: moveAttempt(attempts[move.id], move) } };
}
