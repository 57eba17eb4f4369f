import { describe, expect, test } from 'vitest';
import { getAdjacencyMap, getSimplePaths } from 'xstate/graph';
import { Refusal } from '../../machines/refusal.ts';
import { moveStep, stepMachine } from '../../machines/step.ts';

const events = stepMachine.events.map((type) => ({ type }));
const options = (hasCheck) => ({ input: { hasCheck }, events, serializeState: ({ value }) => value });
const pathsOf = (hasCheck) =>
  getSimplePaths(stepMachine, options(hasCheck)).map(({ state, steps }) => ({
    end: state.value,
    moves: steps.slice(1).map(({ event }) => event.type),
  }));

describe('a step with a check', () => {
  test('is done on no path but one with a claim and a pass', () => {
    const done = pathsOf(true).filter(({ end }) => end === 'completed' || end === 'verified');
    expect(done.length).toBeGreaterThan(3);
    const endings = done.map(({ end, moves }) => `${moves.slice(moves.lastIndexOf('CLAIM')).join(' ')}: ${end}`);
    expect(new Set(endings)).toEqual(new Set(['CLAIM PASS: verified', 'CLAIM PASS DOUBT: completed']));
  });

  test('has one way in to being verified, whatever came before', () => {
    const edges = Object.entries(getAdjacencyMap(stepMachine, options(true))).flatMap(([from, { transitions }]) =>
      Object.values(transitions).map(({ event, state }) => [from, event.type, state.value]),
    );
    expect(edges.filter(([from, , to]) => to === 'verified' && from !== to)).toEqual([
      ['checking', 'PASS', 'verified'],
    ]);
  });

  test('can reach every state', () => {
    const reached = new Set(pathsOf(true).map(({ end }) => end));
    expect(Object.keys(stepMachine.states).filter((state) => !reached.has(state))).toEqual([]);
  });
});

test('a step without a check is never verified, checked or mended', () => {
  const reached = new Set(pathsOf(false).map(({ end }) => end));
  expect(reached).toEqual(new Set(['todo', 'doing', 'completed', 'failed', 'blocked', 'held']));
});

test.each(['blocked', 'held', 'checking', 'completed', 'verified'] as const)('a %s step takes no claim', (state) => {
  expect(() => moveStep(state, { hasCheck: true }, 'CLAIM')).toThrow(Refusal);
});
