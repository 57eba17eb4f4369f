import { assign, setup } from 'xstate';
import { advance } from './advance.ts';

/** `idle` still counts tries, since a model's own plan and the user's ticks are checked outside any run. */
export type RunStatus = 'idle' | 'running';

/** How far one step has got towards landing in this turn. */
export interface Attempt {
  stage: 'open' | 'proving' | 'proved' | 'landed';
  /** The conversation of the worker that has the step. Set while it is active. */
  conversation?: string;
  /** The model's failed claims, and the check that they were of. A changed check gets fresh tries. */
  misses?: { check: string | null; count: number };
  /** The model has been told that its check passes only with changed tests. */
  isWarned?: boolean;
  /** Its check was seen to fail before any file had changed. */
  wasRed?: boolean;
}

export interface Run {
  status: RunStatus;
  attempts: Record<string, Attempt>;
}

export type RunMove =
  | { type: 'START' | 'END' }
  | { type: 'ASSIGN'; id: string; conversation: string }
  | { type: 'CLAIM'; id: string; hasCheck: boolean }
  | ({ type: 'MISS'; id: string; check: string | null; isFree?: boolean } & Pick<Attempt, 'isWarned' | 'wasRed'>)
  | { type: 'PASS' | 'ABANDON' | 'LAND' | 'RESTART' | 'RELEASE'; id: string };

type Attempts = Pick<Run, 'attempts'>;
type Moving = { context: Attempts; event: RunMove };

function attemptOf({ context, event }: Moving): Attempt {
  return ('id' in event && context.attempts[event.id]) || { stage: 'open' };
}

function changeOf(event: RunMove, { misses, isWarned, wasRed }: Attempt): Partial<Attempt> {
  switch (event.type) {
    case 'ASSIGN':
      return { conversation: event.conversation };
    case 'RELEASE':
      return { conversation: undefined };
    case 'CLAIM':
      return { stage: event.hasCheck ? 'proving' : 'proved' };
    case 'PASS':
      return { stage: 'proved' };
    case 'LAND':
      return { stage: 'landed' };
    case 'MISS': {
      const count = (misses?.check === event.check ? misses.count : 0) + Number(!event.isFree);
      return {
        stage: 'open',
        misses: { check: event.check, count },
        isWarned: isWarned || event.isWarned,
        wasRed: wasRed || event.wasRed,
      };
    }
    case 'RESTART':
      return { misses: undefined, isWarned: undefined };
    default:
      return { stage: 'open' };
  }
}

/** A run of a plan. Any number of steps can be active, and each lands only from `proved`. */
export const runMachine = setup({
  types: { context: {} as Attempts, events: {} as RunMove },
  guards: {
    is: (moving, stages: Attempt['stage'][]) => stages.includes(attemptOf(moving).stage),
    isFree: (moving) => attemptOf(moving).conversation === undefined,
    isActive: (moving) => attemptOf(moving).conversation !== undefined,
    noneIsActive: ({ context }) => Object.values(context.attempts).every(({ conversation }) => !conversation),
  },
  actions: {
    record: assign({
      attempts: (moving) => {
        const [{ context, event }, attempt] = [moving, attemptOf(moving)];
        if (!('id' in event)) return context.attempts;
        return { ...context.attempts, [event.id]: { ...attempt, ...changeOf(event, attempt) } };
      },
    }),
  },
}).createMachine({
  id: 'run',
  context: { attempts: {} },
  initial: 'idle',
  on: {
    CLAIM: { guard: { type: 'is', params: ['open', 'landed'] }, actions: 'record' },
    PASS: { guard: { type: 'is', params: ['proving'] }, actions: 'record' },
    MISS: { guard: { type: 'is', params: ['proving', 'proved'] }, actions: 'record' },
    ABANDON: { guard: { type: 'is', params: ['proving', 'proved'] }, actions: 'record' },
    LAND: { guard: { type: 'is', params: ['proved'] }, actions: 'record' },
  },
  states: {
    idle: { on: { START: 'running' } },
    running: {
      on: {
        ASSIGN: { guard: 'isFree', actions: 'record' },
        RESTART: { guard: { type: 'is', params: ['open'] }, actions: 'record' },
        RELEASE: { guard: 'isActive', actions: 'record' },
        END: { guard: 'noneIsActive', target: 'idle' },
      },
    },
  },
});

export function moveRun({ status, attempts }: Run, move: RunMove): Run {
  const { value, context } = advance(runMachine, { value: status, context: { attempts } }, move);
  return { status: value, attempts: context.attempts };
}
