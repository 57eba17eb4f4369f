import { setTimeout as sleep } from 'node:timers/promises';
import { enginePid } from '../journal/lock.ts';
import { codeOf } from '../text/errors.ts';

/** Longer than an engine gives its own work to end. */
const PATIENCE_MS = 10_000;
const POLL_MS = 25;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/** By signal, which an engine of any version understands, frozen or not. False if there was none. */
export async function stopEngine(id: string): Promise<boolean> {
  const pid = await enginePid(id);
  if (!pid) return false;
  signal(pid, 'SIGTERM');
  signal(pid, 'SIGCONT');
  for (const start = Date.now(); (await enginePid(id)) === pid; await sleep(POLL_MS)) {
    const waited = Date.now() - start;
    if (waited > 2 * PATIENCE_MS) throw new Error(`The engine (process ${pid}) does not end. See what it waits for.`);
    if (waited > PATIENCE_MS) signal(pid, 'SIGKILL');
  }
  return true;
}
