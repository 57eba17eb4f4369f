import { setTimeout as sleep } from 'node:timers/promises';
import { Board } from '../../dashboard/board.ts';
import { sessionLister, type ListedSession } from '../../journal/catalogue.ts';
import { UsageError } from '../../text/errors.ts';
import { settingsFor } from '../invocation.ts';
import { canShowDashboard } from '../stdio.ts';
import { createRenderLoop, showScreen } from '../viewers/screen.ts';
import { attach } from './attach.ts';
import { listTasks } from './tasks.ts';

const REFRESH_MS = 1000;

async function keepCurrent(board: Board, list: () => Promise<ListedSession[]>): Promise<string | undefined> {
  const leaving = new AbortController();
  void board.left.then(() => leaving.abort());
  while (await sleep(REFRESH_MS, true, { signal: leaving.signal }).catch(() => false)) board.show(await list());
  return board.left;
}

export async function showBoard(): Promise<void> {
  if (!canShowDashboard()) return listTasks({});
  const loop = createRenderLoop(settingsFor(process.cwd()).settings);
  const list = sessionLister();
  const board = new Board(loop);
  board.show(await list());
  const chosen = await showScreen(loop, board, () => keepCurrent(board, list));
  if (chosen !== undefined) await attach(chosen, {});
}

export async function replaySession(name: string, speed: number): Promise<void> {
  // Imported on use, since the board needs none of the panes or the engine's recovery.
  const { Player, Replay } = await import('../../dashboard/replay.ts');
  const { events } = await (await import('../load-session.ts')).loadSession(name);
  if (!canShowDashboard())
    throw new UsageError('A replay needs a terminal. "wilk tasks expand --all" prints the session instead.');
  const { settings } = settingsFor(process.cwd());
  const loop = createRenderLoop(settings);
  const replay = new Replay(loop, settings, new Player(events, speed));
  await showScreen(loop, replay, () => replay.left);
}
