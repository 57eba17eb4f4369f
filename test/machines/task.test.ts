import { expect, test } from 'vitest';
import { getAdjacencyMap } from 'xstate/graph';
import { stepMachine } from '../../machines/step.ts';
import { NEW_TASK, followSteps, taskMachine } from '../../machines/task.ts';

const states = Object.keys(stepMachine.states);
const mixtures = Array.from({ length: 2 ** states.length - 1 }, (_, bits) =>
  states.filter((_state, index) => (bits + 1) & (1 << index)),
);

test('from every state and for every mixture of steps, it is completed only if they all are', () => {
  const events = mixtures.map((steps) => ({ type: 'FOLLOW', steps }));
  const edges = Object.values(getAdjacencyMap(taskMachine, { events })).flatMap(({ transitions }) =>
    Object.values(transitions),
  );
  const wrong = edges.filter(
    ({ event: { steps }, state: { value } }) =>
      (value.status === 'COMPLETED') !== steps.every((step) => step === 'completed' || step === 'verified') ||
      (value.phase === 'CHECK') !== steps.includes('checking'),
  );
  expect(edges.length).toBeGreaterThan(mixtures.length * 5);
  expect(wrong).toEqual([]);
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
  expect(followSteps(NEW_TASK, steps)).toEqual({ status, phase });
});
