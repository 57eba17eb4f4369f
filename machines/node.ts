import { setup } from 'xstate';
import { advance } from './advance.ts';

export type NodeStatus =
  | 'pending'
  | 'waiting'
  | 'running'
  | 'completed'
  | 'failed'
  | 'skipped'
  | 'interrupted'
  | 'unknown';
export type NodeMove = 'ASK' | 'START' | 'SET_ASIDE' | 'COMPLETE' | 'FAIL' | 'SKIP' | 'INTERRUPT' | 'LOSE';

const ENDINGS = { COMPLETE: 'completed', FAIL: 'failed', SKIP: 'skipped', INTERRUPT: 'interrupted' } as const;

/** A node of the tree: a call, an agent, an operation or a subtask. */
export const nodeMachine = setup({ types: { events: {} as { type: NodeMove } } }).createMachine({
  id: 'node',
  initial: 'pending',
  states: {
    pending: { on: { ASK: 'waiting', START: 'running', ...ENDINGS } },
    // What still waits for an answer never ran, so after a crash its outcome is known.
    waiting: {
      on: { START: 'running', FAIL: 'failed', SKIP: 'skipped', INTERRUPT: 'interrupted', LOSE: 'interrupted' },
    },
    running: { on: { ASK: 'waiting', SET_ASIDE: 'pending', LOSE: 'unknown', ...ENDINGS } },
    completed: { type: 'final' },
    failed: { type: 'final' },
    skipped: { type: 'final' },
    interrupted: { type: 'final' },
    unknown: { type: 'final' },
  },
});

export const NEW_NODE: NodeStatus = 'pending';

// Every call takes the same few transitions, and the machine has no context for them to depend on.
const known = new Map<string, NodeStatus>();

export function moveNode(status: NodeStatus, move: NodeMove): NodeStatus {
  const key = `${status} ${move}`;
  const next = known.get(key) ?? advance(nodeMachine, { value: status, context: {} }, { type: move }).value;
  known.set(key, next);
  return next;
}
