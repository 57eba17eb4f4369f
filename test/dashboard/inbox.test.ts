import { expect, test } from 'vitest';
import { Board } from '../../src/dashboard/board/board.ts';
import { recording, rendered } from '../support/dashboard.ts';

const night = (id: string, planTitle: string, more = {}) => ({
  id: id.repeat(10),
  title: 'run plan.md',
  planTitle,
  cwd: '/work/shop',
  branch: `wilk/${id}`,
  status: 'completed',
  createdAt: 0,
  updatedAt: 400_000,
  steps: { done: 4, total: 4 },
  marks: { turned: 4 },
  cost: 1.5,
  pid: null,
  ...more,
});
const SESSIONS = [
  night('a', 'Drop the old importer'),
  night('b', 'Export orders as CSV'),
  night('c', 'Search by postcode', { cwd: '/work/maps' }),
  night('d', 'Prices in two currencies', { status: 'stopped', needsYou: 2, steps: { done: 2, total: 4 } }),
  night('e', 'Retry failed payments', { status: 'running', activity: 'Shell(npm test)', steps: { done: 1, total: 4 } }),
  night('f', 'An earlier night', { branch: 'wilk/b' }),
  night('1', 'Doubted, and accepted', { status: 'stopped', marks: { doubted: 4 } }),
  night('2', 'Killed', { status: 'interrupted', marks: { working: 1 }, steps: { done: 0, total: 1 } }),
  night('3', 'Given up', { needsYou: 1 }),
];
const standing = (merge?: string, more = {}) => ({ base: 'main', exists: true, merge, conflicts: [], ...more });
const STANDINGS = new Map(
  Object.entries({
    a: standing('merged'),
    b: standing('ready'),
    c: standing('conflicts', { conflicts: ['src/map.ts'] }),
    d: standing('ready'),
    1: standing('ready'),
    3: standing(undefined, { exists: false }),
  }).map(([id, value]) => [id.repeat(10), value]),
);

test.each([80, 120])('a row for each branch, by what it wants of the user, at %i columns', async (columns) => {
  recording();
  const { app, shot, press } = await rendered((loop) => new Board(loop, '/work/shop'), { columns, rows: 14 });
  app.show(SESSIONS, STANDINGS);
  const screen = await shot();
  expect(screen).toMatch(/Retry[^]*Prices[^]*Killed[^]*Search[^]*Export[^]*Doubted[^]*Drop[^]*Given/);
  expect(screen).not.toContain('An earlier night');
  expect(screen).toMatchSnapshot();
  expect(await press('/', 'ready')).toContain('2 of 8');
});
