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

/** Whether a step's commit changes other things than Wilk's did, and so may hold somebody else's work. */
export function isAmended(commit: Commit): boolean {
  const { files, plan } = stepIn(commit) ?? {};
  return files !== undefined && files.change !== filesOf(commit, plan).change;
}

/** Whether a commit tells of a proof that is not known to be of its own files. */
export function hasStaleProof(commit: Commit): boolean {
  const { files, proof, isUnread } = stepIn(commit) ?? {};
  return Boolean(proof ?? isUnread) && (files?.tree !== commit.tree.slice(0, LENGTH) || isAmended(commit));
}
