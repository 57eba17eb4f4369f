import { join } from 'node:path';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import { splitAtNul } from '../../text/fields.ts';
import type { Snapshot } from './snapshots.ts';
import { kindOf, type Store } from './store.ts';
import { mayBeMovedIn, uncopiedChanges, type CommandScope } from './uncopied.ts';

export interface Changes {
  revisions: FileRevision[];
  /** Changed, but not to be restored: there is no copy of what was there before. */
  uncopied: string[];
  isSingleFile?: boolean;
}

function versionIn(snapshot: Snapshot, path: string, mode = '', blob = ''): FileVersion | undefined {
  const kind = kindOf(mode);
  return kind && { blob, kind, isPrivate: snapshot.private.has(path) || undefined };
}

export async function revisionsBetween(store: Store, from: Snapshot, to: Snapshot): Promise<FileRevision[]> {
  if (from.tree === to.tree) return [];
  const fields = splitAtNul(await store.git(['diff-tree', '-r', '-z', '--no-renames', from.tree, to.tree]));
  return fields.flatMap((path, index) => {
    if (index % 2 === 0) return [];
    const [oldMode, newMode, oldBlob, newBlob] = fields[index - 1]?.slice(1).split(' ') ?? [];
    const [before, after] = [versionIn(from, path, oldMode, oldBlob), versionIn(to, path, newMode, newBlob)];
    return before || after ? { path, before, after } : [];
  });
}

export function wasIgnored({ ignored }: Snapshot, path: string): boolean {
  return ignored.has(path) || [...path.matchAll(/\//g)].some(({ index }) => ignored.has(path.slice(0, index + 1)));
}

/** What happened between two snapshots. A file that is merely no longer ignored was not created, and undo must not delete it. */
export async function compare(store: Store, before: Snapshot, after: Snapshot, scope: CommandScope): Promise<Changes> {
  const found = await revisionsBetween(store, before, after);
  const copied = new Set(found.map((revision) => revision.before?.blob));
  const mayBeOnlyCopy = ({ path, after: version }: FileRevision): boolean =>
    version !== undefined && !copied.has(version.blob) && mayBeMovedIn(join(store.project, path), before.time, scope);

  const uncopied = new Set(uncopiedChanges(store.project, before, after, scope));
  const revisions = found.filter((revision) => {
    const { path } = revision;
    if (before.large.has(path) || after.large.has(path) || (!revision.before && wasIgnored(before, path))) return false;
    // A name that is not UTF-8 has been garbled on its way here.
    const isBeyondReach = path.includes('\ufffd') || mayBeOnlyCopy(revision);
    if (isBeyondReach) uncopied.add(path);
    return !isBeyondReach;
  });
  return { revisions, uncopied: [...uncopied] };
}
