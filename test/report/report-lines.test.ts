import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/index.ts';
import { reportText } from '../../src/report/terminal.ts';
import { reportOutlineOf } from '../../src/report/outline.ts';
import { SessionState } from '../../src/session/state.ts';

/** 500 steps: the first `failures` failed, the next 100 wait for the first, and the rest landed. */
function longNight(failures: number, branch = 'wilk/plan') {
  const state = new SessionState();
  const plan = parsePlan(`1. Work\n${Array.from({ length: 500 }, (_, n) => `   - [x] Port module ${n}\n`).join('')}`);
  Object.assign(state, { id: 'abc123', cwd: '/project', plan: { ...plan, source: { path: '/project/my plan.md' } } });
  state.record.branch = branch;
  for (const [index, step] of plan.tasks[0].steps.entries()) {
    if (index < failures) Object.assign(step, { status: 'FAILED', reason: 'exit 1 \x1b[2J' });
    else if (index < failures + 100) Object.assign(step, { status: 'BLOCKED', state: 'held', reason: 'waits for 1.1' });
    else {
      step.proof = 'turned';
      state.record.steps.set(step.id, {
        commit: '3f2a9c1ee',
        added: 41,
        removed: 3,
        files: ['a'],
        tries: 1,
        ms: 240_000,
        spans: [],
      });
    }
  }
  return reportOutlineOf(state)!;
}

test('500 steps with 2 failures fit one screen of 80x24', () => {
  const text = reportText(longNight(2), { isTTY: true, columns: 80, rows: 24 });
  const lines = stripVTControlCharacters(text).trimEnd().split('\n');
  expect(text).not.toContain('\x1b[2J');
  expect(lines.length).toBeLessThanOrEqual(22);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80);
  expect(lines.map((line) => line.trimEnd()).join('\n')).toMatchSnapshot();
});

test('a pipe gets every landed step, and no colour', () => {
  const text = reportText(longNight(2), {});
  expect(text.match(/red → green/g)).toHaveLength(398);
  expect(text).not.toContain('\x1b');
});

test('all that needs a person is printed, however small the screen', () => {
  const text = reportText(longNight(60), { isTTY: true, columns: 80, rows: 24 });
  expect(text.match(/failed: exit 1/g)).toHaveLength(60);
  expect(text).toContain('340 more red → green');
});

test('names are quoted in the commands to paste', () => {
  const { land, reply, again } = longNight(1, "a;b'c").next;
  expect([land.command, reply.command, again.command]).toEqual([
    "wilk land 'a;b'\\''c'",
    `wilk reply 1.1 "<what to do>" --branch 'a;b'\\''c'`,
    "wilk run 'my plan.md' --branch 'a;b'\\''c'",
  ]);
});
