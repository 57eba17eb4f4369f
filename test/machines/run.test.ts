import { expect, test } from 'vitest';
import { getAdjacencyMap } from 'xstate/graph';
import { attemptMachine } from '../../machines/attempt.ts';
import { Refusal } from '../../machines/refusal.ts';
import { moveRun } from '../../machines/run.ts';

const events = [
  { type: 'ASSIGN', conversation: 'a' },
  { type: 'MISS', check: 'false' },
  ...['CLAIM', 'QUEUE', 'PASS', 'ABANDON', 'LAND', 'RESTART', 'RELEASE'].map((type) => ({ type })),
];
// No guard reads the count of misses, so leaving it out makes the graph finite and loses no path.
const serializeState = ({ value, context }) => `${value} ${context.conversation}`;
const graph = Object.values(getAdjacencyMap(attemptMachine, { events, serializeState }));
const waysInto = (stage) => [
  ...new Set(
    graph.flatMap(({ state: from, transitions }) =>
      Object.values(transitions)
        .filter(({ state: to }) => to.value === stage && from.value !== stage)
        .map(({ event }) => `${from.value} ${event.type}`),
    ),
  ),
];
const after = (moves, from = { status: 'idle', attempts: {} }) => moves.reduce((run, move) => moveRun(run, move), from);
const of = (id, ...types) => types.map((type) => ({ type, id, conversation: id }));

test('no path lands a step that has not been proved', () => {
  expect([waysInto('landed'), waysInto('waiting')]).toEqual([['waiting LAND'], ['proving PASS']]);
});

test('a step that is put on top of other work has to be proved again', () => {
  expect(() => after(of('a', 'CLAIM', 'PASS', 'QUEUE', 'LAND'))).toThrow(Refusal);
});

test('several steps can be active, only in a run, which ends only when none is', () => {
  const both = after([{ type: 'START' }, ...of('a', 'ASSIGN'), ...of('b', 'ASSIGN')]);
  expect(() => after([...of('a', 'RELEASE'), { type: 'END' }], both)).toThrow(Refusal);
  expect(after([...of('a', 'RELEASE'), ...of('b', 'RELEASE'), { type: 'END' }], both).status).toBe('idle');
  expect(() => after(of('a', 'ASSIGN'))).toThrow(Refusal);
});

test('misses are counted for each check, and a miss takes back a pass', () => {
  const tried = (check) => [...of('a', 'CLAIM', 'PASS'), { type: 'MISS', id: 'a', check }];
  const twice = after([...tried('old'), ...tried('old')]);
  expect([twice.attempts.a.misses.count, after(tried('new'), twice).attempts.a.misses.count]).toEqual([2, 1]);
  expect(() => after(of('a', 'LAND'), twice)).toThrow(Refusal);
});
