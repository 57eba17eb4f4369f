import { execFile } from 'node:child_process';
import { everySession, removeSession, type ListedSession } from '../../journal/catalogue.ts';
import { askYesOrNo } from '../../plain/ask.ts';
import { sessionTable } from '../../plain/session-table.ts';
import { findLeftovers, type Leftover } from '../../run/branch/leftovers.ts';
import { formatBytes, plural } from '../../text/format.ts';
import { parseAge } from '../age.ts';
import { printLine } from '../stdio.ts';

/** `du` fails on a folder that it may not enter, and still counts the rest. */
function bytesIn(folder: string): Promise<number> {
  return new Promise((resolve) =>
    execFile('du', ['-sk', folder], (_error, output) => resolve(1024 * (Number.parseInt(output) || 0))),
  );
}

async function idleSince(cutoff: number): Promise<ListedSession[]> {
  return (await everySession()).filter(({ pid, updatedAt }) => pid === null && updatedAt < cutoff);
}

async function free(leftovers: ReadonlyMap<Leftover, number>): Promise<void> {
  let freed = 0;
  for (const [leftover, bytes] of leftovers) {
    const reason = await leftover.free();
    if (reason) printLine(`Kept: ${reason}.`);
    freed += Math.max(0, bytes - (reason ? await bytesIn(leftover.folder) : 0));
  }
  printLine(`Freed ${formatBytes(freed)}.`);
}

/** Sessions are deleted only with `olderThan`. */
export async function prune({ olderThan, yes }: { olderThan?: string; yes?: boolean }): Promise<void> {
  const cutoff = olderThan === undefined ? -Infinity : Date.now() - parseAge(olderThan);
  const shown = await idleSince(cutoff);
  const leftovers = new Map<Leftover, number>();
  for (const leftover of await findLeftovers(await everySession()))
    leftovers.set(leftover, await bytesIn(leftover.folder));

  if (shown.length) process.stdout.write(sessionTable(shown, Date.now(), process.stdout.columns));
  else if (olderThan) printLine(`No session has been idle for ${olderThan}.`);
  else if (!leftovers.size) printLine('No merged branch has left anything. To delete sessions, add --older-than 30d.');
  for (const [{ about }, bytes] of leftovers) printLine(`${formatBytes(bytes).padStart(7)}  ${about}`);
  const what = [shown.length && plural(shown.length, 'session'), leftovers.size && "Wilk's copies for these"].filter(
    Boolean,
  );
  if (!what.length) return;
  if (!yes && !(await askYesOrNo(`Delete ${what.join(', and ')}?`)))
    return printLine('Nothing was deleted. Answer y, or add --yes.');

  if (leftovers.size) await free(leftovers);
  // One of them may have been resumed while the question was open.
  const stillOld = new Set((await idleSince(cutoff)).map(({ id }) => id));
  const old = shown.filter(({ id }) => stillOld.has(id));
  for (const { id } of old) removeSession(id);
  if (shown.length) printLine(`Deleted ${plural(old.length, 'session')}.`);
}
