import { expect, test } from 'vitest';
import { getAdjacencyMap } from 'xstate/graph';
import { Refusal } from '../../machines/refusal.ts';
import { moveRun, runMachine } from '../../machines/run.ts';

/** Every move of two steps that both have a check. */
const events = [
  { type: 'START' },
  { type: 'END' },
  ...['a', 'b'].flatMap((id) => [
    { type: 'ASSIGN', id, conversation: id },
    { type: 'CLAIM', id, hasCheck: true },
    { type: 'MISS', id, check: 'false' },
    ...['PASS', 'ABANDON', 'LAND', 'RESTART', 'RELEASE'].map((type) => ({ type, id })),
  ]),
];
const stageOf = ({ context }, id) => context.attempts[id]?.stage ?? 'open';
const isActive = ({ context }, id) => context.attempts[id]?.conversation !== undefined;
// No guard reads the count of misses, so leaving it out makes the graph finite and loses no path.
const serializeState = (state) =>
  JSON.stringify([state.value, ['a', 'b'].map((id) => [stageOf(state, id), isActive(state, id)])]);
const graph = Object.values(getAdjacencyMap(runMachine, { events, serializeState }));
const waysInto = (stage) => {
  const edges = graph.flatMap(({ state: from, transitions }) =>
    Object.values(transitions).flatMap(({ event, state: to }) =>
      ['a', 'b']
        .filter((id) => stageOf(to, id) === stage && stageOf(from, id) !== stage)
        .map((id) => `${stageOf(from, id)} ${event.type} of ${event.id === id ? 'itself' : 'another'}`),
    ),
  );
  return [...new Set(edges)];
};

test('no path lands a step whose check has not passed', () => {
  expect(waysInto('landed')).toEqual(['proved LAND of itself']);
  expect(waysInto('proved')).toEqual(['proving PASS of itself']);
});

test('several steps can be active, and a run ends only when none is', () => {
  expect(graph.some(({ state }) => isActive(state, 'a') && isActive(state, 'b'))).toBe(true);
  expect(graph.filter(({ state }) => state.value === 'idle' && (isActive(state, 'a') || isActive(state, 'b')))).toEqual(
    [],
  );
});

test('misses are counted for each check, and a miss takes back a pass', () => {
  const tried = (run, check) =>
    [{ type: 'CLAIM', hasCheck: true }, { type: 'PASS' }, { type: 'MISS', check }].reduce(
      (from, move) => moveRun(from, { ...move, id: 'a' }),
      run,
    );
  const twice = tried(tried({ status: 'idle', attempts: {} }, 'old'), 'old');
  expect([twice.attempts.a.misses.count, tried(twice, 'new').attempts.a.misses.count]).toEqual([2, 1]);
  expect(() => moveRun(twice, { type: 'LAND', id: 'a' })).toThrow(Refusal);
});
