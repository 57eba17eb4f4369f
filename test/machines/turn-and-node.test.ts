import { readFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { moveNode, nodeMachine } from '../../machines/node.ts';
import { Refusal } from '../../machines/refusal.ts';
import { moveTurn, turnMachine } from '../../machines/turn.ts';

function edgesOf(machine, move) {
  const edge = (from: string, event: string) => {
    try {
      return [`${event}>${move(from, event)}`];
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  };
  const all = Object.keys(machine.states).map((from) => [
    from,
    machine.events
      .flatMap((event) => edge(from, event))
      .sort()
      .join(' '),
  ]);
  return Object.fromEntries(all.filter(([, edges]) => edges));
}

test('a turn never completes while it waits, and an ended one takes nothing', () => {
  expect(edgesOf(turnMachine, moveTurn)).toEqual({
    running: 'ASK>waiting COMPLETE>completed FAIL>failed INTERRUPT>interrupted STOP_SHORT>stopped',
    waiting: 'FAIL>failed INTERRUPT>interrupted RESUME>running',
  });
});

test('a row never completes while it waits, is unknown only if it ran, and once ended takes nothing', () => {
  expect(edgesOf(nodeMachine, moveNode)).toEqual({
    pending: 'ASK>waiting COMPLETE>completed FAIL>failed INTERRUPT>interrupted SKIP>skipped START>running',
    waiting: 'FAIL>failed INTERRUPT>interrupted LOSE>interrupted SKIP>skipped START>running',
    running:
      'ASK>waiting COMPLETE>completed FAIL>failed INTERRUPT>interrupted LOSE>unknown SET_ASIDE>pending SKIP>skipped',
  });
});

test.each(readdirSync('machines'))('%s has no effect that a restored actor would repeat', (file) => {
  expect(readFileSync(`machines/${file}`, 'utf8')).not.toMatch(/\b(invoke|after):|\bspawn(Child)?\(/);
});
