import { stopEngine } from '../../client/engine-process.ts';
import { findSession, listSessions, removeSession, type ListedSession } from '../../journal/catalogue.ts';
import { enginePid } from '../../journal/lock.ts';
import { isBusy } from '../../session/tree.ts';
import { oneLine } from '../../text/sanitise.ts';
import { printError, printLine } from '../stdio.ts';

// Scripts poll `tasks list --json`, so whatever that doesn't need is imported on use.
async function printTable(sessions: ListedSession[]): Promise<void> {
  const { sessionTable } = await import('../../plain/session-table.ts');
  process.stdout.write(sessionTable(sessions, Date.now(), process.stdout.columns));
}

export async function listTasks({ active, json }: { active?: boolean; json?: boolean }): Promise<void> {
  const sessions = (await listSessions()).filter((session) => !active || isBusy(session));
  if (json) {
    const listed = sessions.map(({ id, title, cwd, status, pid }) => ({ id, title, cwd, status, pid }));
    process.stdout.write(`${JSON.stringify(listed)}\n`);
  } else if (sessions.length) {
    await printTable(sessions);
  } else {
    printError(active ? 'No session is running or waiting.' : 'There is no session yet. Start one with "wilk".');
  }
}

export async function stopSession(name: string): Promise<void> {
  const { id } = findSession(name, process.cwd());
  printLine((await stopEngine(id)) ? `Stopped ${id}.` : `${id} was not running.`);
}

/** What deleting the session would cut short. */
async function unfinishedWork(id: string): Promise<string | undefined> {
  if (!(await enginePid(id))) return undefined;
  const { isWorking, hasLiveJobs, status } = (await (await import('../load-session.ts')).loadSession(id)).state;
  if (isWorking) return `is ${status}`;
  return hasLiveJobs ? 'has a background job running' : undefined;
}

export async function deleteSession(name: string): Promise<void> {
  const { id, title } = findSession(name, process.cwd());
  const work = await unfinishedWork(id);
  if (work) throw new Error(`${id} ${work}, so it was not deleted. End it first with "wilk tasks stop ${id}".`);
  await stopEngine(id);
  removeSession(id);
  process.stdout.write(`Deleted ${id}: ${oneLine(title, 80)}\n`);
}
