import type { FileRevision, FileVersion } from '../protocol/checkpoint-events.ts';
import type { FileChange } from '../protocol/nodes.ts';

export function isSameVersion(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a?.blob === b?.blob && a?.kind === b?.kind;
}

export function changesSomething({ before, after }: FileRevision): boolean {
  return !isSameVersion(before, after);
}

export function reversed({ path, before, after }: FileRevision): FileRevision {
  return { path, before: after, after: before };
}

export function fileChangeOf({ path, before, after }: FileRevision): FileChange {
  return { path, change: !before ? 'created' : after ? 'modified' : 'deleted' };
}

/**
 * Joins each file's revisions into its net change. Where one doesn't begin as the last one ended, somebody else
 * changed the file in between, and a new run begins.
 */
export function runsByFile(revisions: readonly FileRevision[]): FileRevision[][] {
  const byPath = new Map<string, FileRevision[]>();
  for (const revision of revisions) {
    const runs = byPath.get(revision.path) ?? [];
    const last = runs.at(-1);
    if (last && isSameVersion(last.after, revision.before)) last.after = revision.after;
    else runs.push({ ...revision });
    byPath.set(revision.path, runs);
  }
  return [...byPath].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, runs]) => runs);
}
