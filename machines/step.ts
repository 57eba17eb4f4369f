import { setup } from 'xstate';
import { advance } from './advance.ts';
import type { StepState } from './plan-states.ts';

/**
 * `MISS` is a failed check with tries left, `LAST_MISS` one without, and `ABANDON` a check that gave no verdict.
 * `DOUBT` leaves a step done but takes its proof: its tests were changed, or its check fails now.
 */
export type StepMove =
  | 'START'
  | 'CLAIM'
  | 'PASS'
  | 'MISS'
  | 'LAST_MISS'
  | 'ABANDON'
  | 'DOUBT'
  | 'FAIL'
  | 'BLOCK'
  | 'HOLD'
  | 'REOPEN';

interface Terms {
  hasCheck: boolean;
}

const CLAIM = [{ guard: 'hasCheck', target: 'checking' }, { target: 'completed' }] as const;

export const stepMachine = setup({
  types: { context: {} as Terms, input: {} as Terms, events: {} as { type: StepMove } },
  guards: { hasCheck: ({ context }) => context.hasCheck },
}).createMachine({
  id: 'step',
  context: ({ input }) => input,
  initial: 'todo',
  states: {
    todo: { on: { START: 'doing', CLAIM, FAIL: 'failed', BLOCK: 'blocked', HOLD: 'held' } },
    doing: { on: { CLAIM, FAIL: 'failed', BLOCK: 'blocked', HOLD: 'held', REOPEN: 'todo' } },
    checking: { on: { PASS: 'verified', MISS: 'mending', LAST_MISS: 'failed', ABANDON: 'doing' } },
    mending: { on: { CLAIM, FAIL: 'failed', BLOCK: 'blocked', REOPEN: 'todo' } },
    completed: { on: { REOPEN: 'todo' } },
    verified: { on: { DOUBT: 'completed', REOPEN: 'todo' } },
    failed: { on: { START: 'doing', CLAIM, BLOCK: 'blocked', REOPEN: 'todo' } },
    blocked: { on: { REOPEN: 'todo' } },
    held: { on: { REOPEN: 'todo' } },
  },
});

export const NEW_STEP: StepState = 'todo';

export function moveStep(state: StepState, terms: Terms, move: StepMove): StepState {
  return advance(stepMachine, { value: state, context: terms }, { type: move }).value;
}
