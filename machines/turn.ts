import { setup } from 'xstate';
import { advance } from './advance.ts';

export type TurnStatus = 'running' | 'waiting' | 'completed' | 'failed' | 'stopped' | 'interrupted';
export type TurnMove = 'ASK' | 'RESUME' | 'COMPLETE' | 'FAIL' | 'STOP_SHORT' | 'INTERRUPT';

export const turnMachine = setup({ types: { events: {} as { type: TurnMove } } }).createMachine({
  id: 'turn',
  initial: 'running',
  states: {
    running: {
      on: { ASK: 'waiting', COMPLETE: 'completed', FAIL: 'failed', STOP_SHORT: 'stopped', INTERRUPT: 'interrupted' },
    },
    waiting: { on: { RESUME: 'running', FAIL: 'failed', INTERRUPT: 'interrupted' } },
    completed: { type: 'final' },
    failed: { type: 'final' },
    stopped: { type: 'final' },
    interrupted: { type: 'final' },
  },
});

export const NEW_TURN: TurnStatus = 'running';

export function moveTurn(status: TurnStatus, move: TurnMove): TurnStatus {
  return advance(turnMachine, { value: status, context: {} }, { type: move }).value;
}
