import { stopEngine } from '../../client/stop-engine.ts';
import { findSession, removeSession } from '../../journal/catalogue.ts';
import { enginePid } from '../../journal/lock.ts';
import { oneLine } from '../../text/sanitise.ts';
import { loadView } from '../load-view.ts';

/** What deleting the session would cut short. */
async function workOf(id: string): Promise<string | undefined> {
  if (!(await enginePid(id))) return undefined;
  const { isWorking, hasLiveJobs, status } = (await loadView(id)).state;
  if (isWorking) return `is ${status}`;
  return hasLiveJobs ? 'has a background job running' : undefined;
}

export async function deleteSession(name: string): Promise<void> {
  const { id, title } = findSession(name, process.cwd());
  const work = await workOf(id);
  if (work) throw new Error(`${id} ${work}, so it was not deleted. End it first with "wilk tasks stop ${id}".`);
  await stopEngine(id);
  removeSession(id);
  process.stdout.write(`Deleted ${id}: ${oneLine(title, 80)}\n`);
}
