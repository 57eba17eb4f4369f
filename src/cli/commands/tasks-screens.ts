import { setTimeout as sleep } from 'node:timers/promises';
import type { RenderLoop } from '../../../widgets/render-loop.ts';
import { Board } from '../../dashboard/board/board.ts';
import { onePerBranch } from '../../dashboard/board/inbox.ts';
import { findSession, sessionLister, type ListedSession } from '../../journal/catalogue.ts';
import { newSessionId } from '../../journal/folders.ts';
import type { NextSession } from '../../session/slash.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import { BranchStandings } from '../branch-standings.ts';
import { attachedTo, settingsFor, startedWith } from '../invocation.ts';
import { canShowDashboard } from '../stdio.ts';
import { createRenderLoop, showScreen } from '../viewers/screen.ts';
import { listTasks } from './tasks.ts';

const REFRESH_MS = 1000;

/** Shows the board, and keeps it current, until the user picks a session or quits. */
async function choose(
  board: Board,
  list: () => Promise<ListedSession[]>,
  standings: BranchStandings,
): Promise<NextSession | undefined> {
  const leaving = new AbortController();
  const choice = board.nextChoice().finally(() => leaving.abort());
  let sessions = await list();
  board.show(sessions, standings.known);
  await board.loop.open(board);
  // The first frame doesn't wait for git, and nor does leaving.
  const keepCurrent = async (): Promise<void> => {
    for (;;) {
      await standings.refresh(onePerBranch(sessions));
      if (leaving.signal.aborted) return;
      board.show(sessions, standings.known);
      if (!(await sleep(REFRESH_MS, true, { signal: leaving.signal }).catch(() => false))) return;
      sessions = await list();
    }
  };
  await Promise.race([choice, keepCurrent()]);
  return choice;
}

async function visitFromBoard(loop: RenderLoop, { resume }: NextSession): Promise<void> {
  const cwd = process.cwd();
  const session = resume ? attachedTo(findSession(resume, cwd)) : startedWith({ id: newSessionId(), cwd }, {});
  await (await import('../viewers/dashboard.ts')).visitSessions(loop, { session }, settingsFor(session.cwd));
}

export async function showBoard(): Promise<void> {
  if (!canShowDashboard()) return listTasks({});
  const loop = createRenderLoop(settingsFor(process.cwd()).settings);
  const [list, standings] = [sessionLister(), new BranchStandings()];
  const board = new Board(loop, process.cwd());
  try {
    for (let next; (next = await choose(board, list, standings));)
      await visitFromBoard(loop, next).catch((error: unknown) => (board.flash = messageOf(error)));
  } finally {
    await loop.close();
  }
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
