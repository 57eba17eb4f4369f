import { setup } from 'xstate';
import { advance } from './advance.ts';
import type { Phase, StepState, TaskStatus } from './plan-states.ts';

export type TaskState = { status: TaskStatus; phase: Phase };

const DONE: StepState[] = ['completed', 'verified'];
const BUSY: StepState[] = ['doing', 'checking', 'mending'];

/** A task hears only where its steps stand, so nothing can complete it over their heads. */
export const taskMachine = setup({
  types: { events: {} as { type: 'FOLLOW'; steps: readonly StepState[] } },
  guards: {
    some: ({ event }, states: StepState[]) => event.steps.some((state) => states.includes(state)),
    every: ({ event }, states: StepState[]) => event.steps.every((state) => states.includes(state)),
  },
}).createMachine({
  id: 'task',
  type: 'parallel',
  states: {
    status: {
      initial: 'TODO',
      states: { TODO: {}, IN_PROGRESS: {}, COMPLETED: {}, FAILED: {}, BLOCKED: {} },
      on: {
        FOLLOW: [
          { guard: { type: 'every', params: DONE }, target: '.COMPLETED' },
          { guard: { type: 'some', params: BUSY }, target: '.IN_PROGRESS' },
          { guard: { type: 'some', params: ['failed'] }, target: '.FAILED' },
          { guard: { type: 'some', params: ['blocked', 'held'] }, target: '.BLOCKED' },
          { guard: { type: 'some', params: DONE }, target: '.IN_PROGRESS' },
          { target: '.TODO' },
        ],
      },
    },
    phase: {
      initial: 'PLAN',
      states: { PLAN: {}, DO: {}, CHECK: {}, ACT: {} },
      on: {
        FOLLOW: [
          { guard: { type: 'some', params: ['checking'] }, target: '.CHECK' },
          { guard: { type: 'some', params: ['mending'] }, target: '.ACT' },
          { guard: { type: 'every', params: ['todo', 'blocked', 'held'] }, target: '.PLAN' },
          { target: '.DO' },
        ],
      },
    },
  },
});

export const NEW_TASK: TaskState = { status: 'TODO', phase: 'PLAN' };

// A plan may have thousands of tasks, but they stand in only a few different ways.
const known = new Map<string, TaskState>();

export function followSteps({ status, phase }: TaskState, states: readonly StepState[]): TaskState {
  const steps = [...new Set(states)].sort();
  const key = [status, phase, ...steps].join();
  const next =
    known.get(key) ?? advance(taskMachine, { value: { status, phase }, context: {} }, { type: 'FOLLOW', steps }).value;
  known.set(key, next);
  return next;
}
