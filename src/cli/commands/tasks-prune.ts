import { everySession, removeSession, type ListedSession } from '../../journal/catalogue.ts';
import { askYesOrNo } from '../../report/ask.ts';
import { InputLines } from '../../report/input-lines.ts';
import { sessionTable } from '../../report/session-table.ts';
import { UsageError } from '../../text/errors.ts';
import { plural } from '../../text/format.ts';

const SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };

function parseAge(age: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(age.trim()) ?? [];
  const seconds = unit && Object.entries(SECONDS).find(([name]) => `${name}s`.startsWith(unit))?.[1];
  if (!seconds)
    throw new UsageError(`"${age}" is not an age. Give a number and s, m (minutes), h, d or w, such as 30d.`);
  return Number(amount) * seconds * 1000;
}

async function isConfirmed(question: string): Promise<boolean> {
  const input = new InputLines(process.stdin);
  return (await askYesOrNo(question, input).finally(() => input.end())) === true;
}

export async function pruneSessions({ olderThan, yes }: { olderThan: string; yes?: boolean }): Promise<void> {
  const cutoff = Date.now() - parseAge(olderThan);
  const findOld = async (): Promise<ListedSession[]> =>
    (await everySession()).filter(({ pid, updatedAt }) => pid === null && updatedAt < cutoff);
  const print = (text: string): void => void process.stdout.write(text);

  const shown = await findOld();
  if (!shown.length) return print(`No session has been idle for ${olderThan}.\n`);
  print(sessionTable(shown, Date.now(), process.stdout.columns));
  if (!yes && !(await isConfirmed(`Delete ${plural(shown.length, 'session')}?`))) {
    return print('Nothing was deleted. Answer y, or add --yes.\n');
  }
  // One of them may have been resumed while the question stood.
  const stillOld = new Set((await findOld()).map(({ id }) => id));
  const doomed = shown.filter(({ id }) => stillOld.has(id));
  for (const { id } of doomed) removeSession(id);
  print(`Deleted ${plural(doomed.length, 'session')}.\n`);
}
