// A step's trailers outlive a rebase or an amendment, and its proof doesn't. So they name the files that it was of.
import type { Commit } from './log.ts';
import { digestOf, stepIn, type ProvedFiles } from './trailers.ts';

const LENGTH = 8;

/** The tree and the change together also fix the files that the check failed on. The plan's tick is no work. */
export function filesOf({ tree, changes }: Pick<Commit, 'tree' | 'changes'>, plan?: string): ProvedFiles {
  const lines = changes
    .filter(({ path }) => path !== plan)
    .map(({ path, before, after }) => JSON.stringify([path, before?.mode, before?.id, after?.mode, after?.id]));
  return { tree: tree.slice(0, LENGTH), change: digestOf(lines.sort().join()).slice(0, LENGTH) };
}

/** Whether a step's commit changes other files than were proved, or other versions of them. */
export function hasOtherChange(commit: Commit): boolean {
  const { files, plan } = stepIn(commit) ?? {};
  return files !== undefined && files.change !== filesOf(commit, plan).change;
}

/** Whether a step's commit may hold somebody else's work. Also true after a rebase onto other versions of its files. */
export const isAmended = (commit: Commit): boolean =>
  hasOtherChange(commit) || stepIn(commit)?.files?.wasAmended === true;

/** Whether a commit tells of a proof that was of other files. */
export function hasStaleProof(commit: Commit): boolean {
  const { files, proof, isUnread } = stepIn(commit) ?? {};
  if (!files || !(proof ?? isUnread)) return false;
  return !commit.tree.startsWith(files.tree) || hasOtherChange(commit);
}
