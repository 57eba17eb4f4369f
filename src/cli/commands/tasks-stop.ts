import { once } from 'node:events';
import { findSession } from '../../journal/catalogue.ts';
import { reachEngine } from '../../journal/lock.ts';

/** By signal, which an engine of any version understands. */
export async function stopSession(name: string): Promise<void> {
  const { id } = findSession(name, process.cwd());
  const holder = await reachEngine(id);
  if (holder) {
    process.kill(holder.pid, 'SIGTERM');
    await once(holder.socket.resume(), 'close').catch(() => {});
  }
  process.stdout.write(holder ? `Stopped ${id}.\n` : `${id} was not running.\n`);
}
