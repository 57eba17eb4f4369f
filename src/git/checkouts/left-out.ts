// What a worker made that no commit holds, such as a source file under an ignore rule. Its worktree has the only copy.
import { cpSync, existsSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { listOf } from '../../text/format.ts';
import { changedSince, staysInside } from './copies.ts';
import { isCache } from './installed.ts';
import type { Work, Worktree } from './worktree.ts';

export const MOST_KEPT_BYTES = 200_000_000;
const PATHS_NAMED = 12;

export interface LeftOut {
  paths: string[];
  /** Some files were past the limit, and are not kept. */
  isPartial: boolean;
}

/** Copies into `folder` what its present work has written at those paths, the smallest files first. */
export async function keepLeftOut(worktree: Worktree, unheld: readonly string[], folder: string): Promise<LeftOut> {
  const { top, workStamp } = worktree;
  // A release that kept no stamp wrote its record when the work began.
  const since = existsSync(workStamp) ? workStamp : join(worktree.folder, 'excludes');
  const written = await changedSince(
    since,
    unheld.filter((path) => staysInside(top, path)).map((path) => join(top, path)),
  );
  const files = written
    .map((file) => ({ path: relative(top, file), stats: statsOf(file) }))
    .flatMap(({ path, stats }) => (stats?.isFile() || stats?.isSymbolicLink() ? { path, size: stats.size } : []))
    .filter(({ path }) => !isCache(top, path) && !path.split('/').includes('node_modules'))
    .sort((a, b) => a.size - b.size);
  let room = MOST_KEPT_BYTES;
  for (const { path } of files.filter(({ size }) => (room -= size) >= 0)) {
    // An earlier copy may be a link, which must not be written through.
    if (!staysInside(folder, path)) continue;
    await removeAll(join(folder, path));
    cpSync(join(top, path), join(folder, path), { verbatimSymlinks: true });
  }
  const holders = new Set<string>();
  for (const file of files)
    for (let { path } = file; path !== '.' && !holders.has(path); path = dirname(path)) holders.add(path);
  const named = unheld.filter((path) => holders.has(path));
  return {
    paths: named.map((path) =>
      statSync(join(top, path), { throwIfNoEntry: false })?.isDirectory() ? `${path}/` : path,
    ),
    isPartial: room < 0,
  };
}

/** What a worktree has and its commit lacks, a line for each kind. Empty if that is nothing. */
export async function describeLacks(worktree: Worktree, { unheld }: Work): Promise<string[]> {
  const [empty, edited] = await Promise.all([worktree.emptyFolders(), worktree.editedPackages()]);
  const kinds: [string[], string, string][] = [
    [
      unheld,
      'Files that git ignores',
      'If one is source, change the ignore rule, since "git add -f" has no effect. If it is built, the check has to build it.',
    ],
    [empty, 'Empty folders', 'Git keeps a folder only with a file in it, such as .gitkeep.'],
    [edited, 'Edits to installed packages or submodules', 'A package comes only from what the manifest declares.'],
  ];
  return kinds.flatMap(([paths, kind, remedy]) =>
    paths.length ? `- ${kind}: ${listOf(paths, PATHS_NAMED)}. ${remedy}` : [],
  );
}
