import { expect, test } from 'vitest';
import { stepMachine } from '../../machines/step.ts';
import { taskStandingOf } from '../../src/plan/moves.ts';

const states = Object.keys(stepMachine.states);
const mixtures = Array.from({ length: 2 ** states.length - 1 }, (_, bits) =>
  states.filter((_state, index) => (bits + 1) & (1 << index)),
);

test('for every mixture of steps, a task is completed only if they all are', () => {
  const wrong = mixtures.filter((steps) => {
    const { status, phase } = taskStandingOf(steps);
    const isDone = steps.every((step) => step === 'completed' || step === 'verified');
    return (status === 'COMPLETED') !== isDone || (phase === 'CHECK') !== steps.includes('checking');
  });
  expect([mixtures.length, wrong]).toEqual([511, []]);
});

test.each([
  [['todo', 'todo'], 'TODO', 'PLAN'],
  [['doing', 'todo'], 'IN_PROGRESS', 'DO'],
  [['verified', 'todo'], 'IN_PROGRESS', 'DO'],
  [['checking', 'mending'], 'IN_PROGRESS', 'CHECK'],
  [['mending', 'failed'], 'IN_PROGRESS', 'ACT'],
  [['failed', 'held'], 'FAILED', 'DO'],
  [['held', 'held'], 'BLOCKED', 'PLAN'],
  [['completed', 'verified'], 'COMPLETED', 'DO'],
])('steps %j make it %s in %s', (steps, status, phase) => {
  expect(taskStandingOf(steps)).toEqual({ status, phase });
});
