import { join } from 'node:path';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import { isSecret } from '../sensitive.ts';
import { splitAtNul } from './git.ts';
import type { Snapshot } from './snapshots.ts';
import { statsOf, type Store } from './store.ts';

const KINDS: Record<string, FileVersion['kind']> = { 100644: 'file', 100755: 'executable', 120000: 'link' };
/** A file system stamps files by a coarser clock than `Date.now`. */
export const CLOCK_SLACK_MS = 15;

export interface Changes {
  revisions: FileRevision[];
  /** Changed, but not to be restored: there is no copy of what was there before. */
  uncopied: string[];
}

function versionIn(snapshot: Snapshot, path: string, mode = '', blob = ''): FileVersion | undefined {
  const kind = KINDS[mode];
  return kind && { blob, kind, isPrivate: snapshot.private.has(path) || undefined };
}

async function revisionsBetween(store: Store, from: Snapshot, to: Snapshot): Promise<FileRevision[]> {
  if (from.tree === to.tree) return [];
  const fields = splitAtNul(await store.git(['diff-tree', '-r', '-z', '--no-renames', from.tree, to.tree]));
  return fields.flatMap((path, index) => {
    if (index % 2 === 0) return [];
    const [oldMode, newMode, oldBlob, newBlob] = fields[index - 1]?.slice(1).split(' ') ?? [];
    const [before, after] = [versionIn(from, path, oldMode, oldBlob), versionIn(to, path, newMode, newBlob)];
    return before || after ? { path, before, after } : [];
  });
}

function wasIgnored({ ignored }: Snapshot, path: string): boolean {
  return ignored.has(path) || [...path.matchAll(/\//g)].some(({ index }) => ignored.has(path.slice(0, index + 1)));
}

/** What happened between two snapshots. A file that is merely no longer ignored was not created, and undo must not delete it. */
export async function compare(store: Store, before: Snapshot, after: Snapshot): Promise<Changes> {
  const found = await revisionsBetween(store, before, after);
  const since = before.time - CLOCK_SLACK_MS;
  const stats = (path: string): ReturnType<typeof statsOf> => statsOf(join(store.project, path));
  const copied = new Set(found.map((revision) => revision.before?.blob));
  /** Such as by `mv ~/Downloads/data.csv .`, after which this is the only copy. */
  const wasMovedIn = ({ path, after: version }: FileRevision): boolean => {
    const { birthtimeMs = since, mtimeMs = since } = stats(path) ?? {};
    return birthtimeMs < since && mtimeMs < since && !copied.has(version?.blob);
  };

  const large = [...before.large.keys(), ...after.large.keys()];
  const uncopied = new Set([
    ...large.filter((path) => before.large.get(path) !== after.large.get(path)),
    ...[...before.ignored].filter((path) => !after.ignored.has(path) && !stats(path)),
    ...[...before.ignored].filter((path) => isSecret(path) && (stats(path)?.mtimeMs ?? 0) >= before.time),
  ]);
  const revisions = found.filter((revision) => {
    const { path } = revision;
    if (before.large.has(path) || after.large.has(path) || (!revision.before && wasIgnored(before, path))) return false;
    // A name that is not UTF-8 has been garbled on its way here.
    const isBeyondReach = path.includes('\ufffd') || (!revision.before && wasMovedIn(revision));
    if (isBeyondReach) uncopied.add(path);
    return !isBeyondReach;
  });
  return { revisions, uncopied: [...uncopied] };
}
