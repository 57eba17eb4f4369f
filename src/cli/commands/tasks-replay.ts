import { Player } from '../../dashboard/replay/player.ts';
import { Replay } from '../../dashboard/replay/replay.ts';
import { UsageError } from '../../text/errors.ts';
import { settingsFor } from '../invocation.ts';
import { loadEvents } from '../load-view.ts';
import { canShowDashboard } from '../terminal.ts';
import { perform, stageFor } from '../viewers/stage.ts';

export async function replaySession(name: string, speed: number): Promise<void> {
  const events = await loadEvents(name);
  if (!canShowDashboard())
    throw new UsageError('A replay needs a terminal. "wilk tasks expand --all" prints the session instead.');
  const { settings } = settingsFor(process.cwd());
  const stage = stageFor(settings);
  const replay = new Replay(stage, settings, new Player(events, speed));
  await perform(stage, replay, () => replay.left);
}
