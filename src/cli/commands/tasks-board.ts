import { setTimeout as sleep } from 'node:timers/promises';
import { Board } from '../../dashboard/board.ts';
import { sessionLister, type ListedSession } from '../../journal/catalogue.ts';
import { settingsFor } from '../invocation.ts';
import { canShowDashboard } from '../terminal.ts';
import { perform, stageFor } from '../viewers/stage.ts';
import { attach } from './attach.ts';
import { listTasks } from './tasks-list.ts';

const REFRESH_MS = 1000;

async function keepCurrent(board: Board, list: () => Promise<ListedSession[]>): Promise<string | undefined> {
  const leaving = new AbortController();
  void board.left.then(() => leaving.abort());
  while (await sleep(REFRESH_MS, true, { signal: leaving.signal }).catch(() => false)) board.show(await list());
  return board.left;
}

export async function showBoard(): Promise<void> {
  if (!canShowDashboard()) return listTasks({});
  const stage = stageFor(settingsFor(process.cwd()).settings);
  const list = sessionLister();
  const board = new Board(stage);
  board.show(await list());
  const chosen = await perform(stage, board, () => keepCurrent(board, list));
  if (chosen !== undefined) await attach(chosen, {});
}
