import { stopEngine } from '../../client/stop-engine.ts';
import { findSession, removeSession } from '../../journal/catalogue.ts';
import { enginePid } from '../../journal/lock.ts';
import { isBusy } from '../../session/tree.ts';
import { oneLine } from '../../text/sanitise.ts';

export async function deleteSession(name: string): Promise<void> {
  const { id, title, status } = findSession(name, process.cwd());
  if (isBusy({ status }) && (await enginePid(id))) {
    throw new Error(`${id} is ${status}, so it was not deleted. End it first with "wilk tasks stop ${id}".`);
  }
  await stopEngine(id);
  removeSession(id);
  process.stdout.write(`Deleted ${id}: ${oneLine(title, 80)}\n`);
}
