// Only a worktree's files are committed, so what was done to history there is saved apart. It stays out of the
// repository, since its commits may hold what none of Wilk's may.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUNDLED, bundleOf, givenCommits, ownRefs, ownSubjects } from '../../git/checkouts/own-history.ts';
import { digestOf } from '../../git/trailers.ts';
import { warn } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { quoteWord } from '../../text/shell.ts';
import type { Branch } from './branch.ts';
import type { Slot } from './slots.ts';

const wordsFor = (name: string): string =>
  name === 'head'
    ? 'commits'
    : name.startsWith('stash-')
      ? 'a stash'
      : oneLine(name.replace(/s\//, ' ').replace(/^head /, 'branch '), 60);

async function save({ session, checkouts, name }: Branch, slot: Slot): Promise<void> {
  const { worktree } = slot;
  const { base, owner } = worktree.record;
  const given = givenCommits(checkouts.gitFolder, base);
  const all = await ownRefs(worktree.script, given, base);
  // A step's own commits end in its files, which land or are kept.
  const [head, refs] = owner
    ? [all.find((ref) => ref.name === 'head'), all.filter((ref) => ref.name !== 'head')]
    : [undefined, all];
  const digest = digestOf(JSON.stringify(refs));
  if (!refs.length || slot.keptHistory === digest) return;
  slot.keptHistory = digest;
  const apart = refs.filter(({ commit }) => commit !== head?.commit);
  const bundle = apart.length ? await bundleOf(worktree.script, apart, given) : undefined;
  const who = owner ? `Step ${owner}` : 'This turn';
  if (!bundle?.length) {
    if (!owner) warn(session, `${who} moved HEAD in its worktree. Only its files reach ${name}, as one new commit.`);
    return;
  }
  const file = join(session.folder, 'left-out', `history-${digest}.bundle`);
  mkdirSync(join(file, '..'), { recursive: true, mode: 0o700 });
  writeFileSync(file, bundle, { mode: 0o600 });
  const made = listOf([...new Set(apart.map((ref) => wordsFor(ref.name)))], 5);
  const refspec = `${BUNDLED}/*:refs/heads/${name}-${digest.slice(0, 6)}/*`;
  warn(
    session,
    `${who} made history of its own (${made}). Only its files reach ${name}, as one new commit. To have the rest as branches: git fetch ${quoteWord(file)} ${quoteWord(refspec)}`,
  );
}

/** Call it before a worktree moves or goes. */
export async function keepHistory(branch: Branch, slot: Slot): Promise<void> {
  if (!slot.worktree.hasMovedRefs) return;
  await save(branch, slot).catch((error: unknown) =>
    warn(branch.session, `What was done to git's history in a worktree could not be saved. ${messageOf(error)}`),
  );
}

/** The subject of the one commit that was made in a worktree, if there was exactly one. */
export async function subjectGivenIn({ worktree }: Slot): Promise<string | undefined> {
  const [subject, ...others] = worktree.hasMovedRefs ? await ownSubjects(worktree.script, worktree.base) : [];
  return subject && !others.length ? oneLine(subject) : undefined;
}
