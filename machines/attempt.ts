import { assign, setup } from 'xstate';
import { advance } from './advance.ts';

/** `waiting` has been proved, and waits for its turn to land. `rejected` is back with its worker, or has failed. */
export type Stage = 'idle' | 'working' | 'proving' | 'reviewing' | 'waiting' | 'landed' | 'rejected';

/** What a worker is asked about once, before its step lands with that noted. */
export type Concern = 'tests' | 'doubts' | 'files' | 'secrets';

interface Details {
  /** The conversation of the worker that has the step. Set while it is active. */
  conversation?: string;
  /** The worker's failed claims, and the check that they were of. A changed check gets fresh tries. */
  misses?: { check: string | null; count: number };
  askedAbout?: Concern[];
  /** The step that is to land just before it, on top of which it is proved. */
  behind?: string;
}

/** How far one step has got towards landing in this turn. */
export interface Attempt extends Details {
  stage: Stage;
}

export type AttemptMove =
  | { type: 'ASSIGN'; conversation: string }
  /** Its work has been put on top of other steps, and is proved there. */
  | { type: 'QUEUE'; behind?: string }
  | { type: 'MISS'; check: string | null; isFree?: boolean; askedAbout?: Concern[] }
  | { type: 'CLAIM' | 'REVIEW' | 'PASS' | 'ABANDON' | 'LAND' | 'RESTART' | 'RELEASE' };

function changeOf(event: AttemptMove, { misses, askedAbout = [] }: Details): Details {
  switch (event.type) {
    case 'ASSIGN':
      return { conversation: event.conversation };
    case 'RELEASE':
      return { conversation: undefined };
    case 'QUEUE':
      return { behind: event.behind };
    case 'MISS': {
      const count = (misses?.check === event.check ? misses.count : 0) + Number(!event.isFree);
      const asked = [...askedAbout, ...(event.askedAbout ?? [])];
      return { misses: { check: event.check, count }, askedAbout: asked.length ? asked : undefined, behind: undefined };
    }
    case 'RESTART':
      return { misses: undefined, askedAbout: undefined };
    default:
      return { behind: undefined };
  }
}

const actions = 'record';
const OPEN = {
  ASSIGN: { guard: 'isFree', target: 'working', actions },
  CLAIM: 'proving',
  RELEASE: { guard: 'hasWorker', target: 'idle', actions },
} as const;
const UNDER_WAY = {
  QUEUE: { target: 'proving', actions },
  MISS: { target: 'rejected', actions },
  ABANDON: [
    { guard: 'hasWorker', target: 'working', actions },
    { target: 'idle', actions },
  ],
} as const;

/** One step's way along the line. A model's own plan and the user's ticks are claimed with no worker assigned. */
export const attemptMachine = setup({
  types: { context: {} as Details, events: {} as AttemptMove },
  guards: {
    isFree: ({ context }) => context.conversation === undefined,
    hasWorker: ({ context }) => context.conversation !== undefined,
  },
  actions: { record: assign(({ context, event }) => changeOf(event, context)) },
}).createMachine({
  id: 'attempt',
  context: {},
  initial: 'idle',
  states: {
    idle: { on: { ASSIGN: { target: 'working', actions }, CLAIM: 'proving' } },
    working: { on: { CLAIM: 'proving', RESTART: { actions }, RELEASE: { target: 'idle', actions } } },
    proving: { on: { REVIEW: 'reviewing', PASS: 'waiting', ...UNDER_WAY } },
    reviewing: { on: { PASS: 'waiting', ...UNDER_WAY } },
    waiting: { on: { LAND: { target: 'landed', actions }, ...UNDER_WAY } },
    landed: { on: OPEN },
    rejected: { on: OPEN },
  },
});

export function moveAttempt({ stage, ...details }: Attempt = { stage: 'idle' }, move: AttemptMove): Attempt {
  const { value, context } = advance(attemptMachine, { value: stage, context: details }, move);
  return { ...context, stage: value };
}
