import { expect, test } from 'vitest';
import { Board } from '../../src/dashboard/board/board.ts';
import { rendered } from '../support/dashboard.ts';

test.each([80, 120])("at %i columns, the board has each run's progress, cost and needs", async (columns) => {
  const ui = await rendered((loop) => new Board(loop, '/srv/shop'), { columns, rows: 10 });
  const session = (id: string, title: string, status: string, more = {}) => ({
    id,
    title,
    status,
    cwd: '/srv/shop',
    updatedAt: Date.now() - 7_300_000,
    pid: status === 'completed' ? null : 1,
    ...more,
  });
  ui.app.show([
    session('3fa85f6457', 'plan.md', 'completed', { steps: { done: 9, total: 12 }, needsYou: 3, cost: 4.1 }),
    session('8be04d7c71', 'tasks.md', 'running', {
      steps: { done: 104, total: 240 },
      needsYou: 1,
      cost: 31.5,
      activity: 'Shell(npm test)',
    }),
    session('c71d2e0aa3', 'fix the failing date test', 'waiting', { cwd: '/srv/dates', activity: 'Shell(make)' }),
  ]);
  expect(await ui.shot()).toMatchSnapshot();
});
