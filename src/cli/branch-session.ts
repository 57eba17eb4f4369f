import { isInFolder, listSessions, type ListedSession } from '../journal/catalogue.ts';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';

/** For a usage error of a command whose name may have been meant as a prompt's first word. */
export const quotesHint = (command: string): string => `A prompt that begins with "${command}" needs quotes around it.`;

/** This folder's newest run on a branch, or on the one that is named. */
export async function sessionOnBranch(command: string, name?: string): Promise<ListedSession & { branch: string }> {
  const sessions = (await listSessions())
    .filter(isInFolder(process.cwd()))
    .flatMap((session) => (session.branch === undefined ? [] : { ...session, branch: session.branch }));
  const wanted = sessions.find(({ branch }) => name === undefined || branch === name || branch === `wilk/${name}`);
  // A later prompt on the branch knows nothing of its steps.
  if (wanted) return sessions.find(({ branch, planFile }) => branch === wanted.branch && planFile) ?? wanted;
  const names = sessions.map(({ branch }) => branch);
  const where = name === undefined ? 'a branch.' : `the branch "${oneLine(name, 80)}".${didYouMean(name, names)}`;
  throw new UsageError(`This folder has had no run on ${where} ${quotesHint(command)}`);
}
