import { join } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import type { Tree } from '../objects.ts';
import type { Checkouts } from './checkouts.ts';
import { copyAll, staysInside } from './copies.ts';
import { LIST_UNTRACKED, isCache, isPackages, pathsIn } from './installed.ts';

/**
 * The tree that committing all of the user's checkout would give. Its changed files are copied to a worktree first, so
 * that git's filters run in the sandbox, and nothing of the user's is written.
 */
export async function treeOfCheckout(checkouts: Checkouts, head: string): Promise<Tree> {
  const { repository, store } = checkouts;
  const { top } = repository;
  const changed = (await repository.uncommitted())
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => !checkouts.packages.user.has(path));
  if (!changed.length) return store.treeOf(head);
  const staged = pathsIn(
    await repository.run(['diff-index', '--cached', '-z', '--name-only', '--diff-filter=A', head]),
  );
  return checkouts.withScratch(head, async (scratch) => {
    // What is gone goes first, since a folder may have become a file.
    for (const path of changed.filter((each) => staysInside(scratch.top, each)))
      await removeAll(join(scratch.top, path));
    for (const path of changed.filter(
      (each) => statsOf(join(top, each)) && staysInside(top, each) && staysInside(scratch.top, each),
    ))
      await copyAll(join(top, path), join(scratch.top, path), { followsLink: false });
    return (await scratch.capture({ forced: staged })).tree;
  });
}

/** The ignored files of the user's checkout that a clean one doesn't get. */
export async function ignoredInCheckout({ repository, packages }: Checkouts): Promise<string[]> {
  const ignored = pathsIn(await repository.run([...LIST_UNTRACKED, '--ignored', '--exclude-standard']));
  return ignored.filter(
    (path) => !isPackages(repository.top, path) && !isCache(repository.top, path) && !packages.included.includes(path),
  );
}
