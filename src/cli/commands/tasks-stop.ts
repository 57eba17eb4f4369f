import { stopEngine } from '../../client/stop-engine.ts';
import { findSession } from '../../journal/catalogue.ts';

export async function stopSession(name: string): Promise<void> {
  const { id } = findSession(name, process.cwd());
  process.stdout.write((await stopEngine(id)) ? `Stopped ${id}.\n` : `${id} was not running.\n`);
}
