import type { FileRevision, FileVersion } from '../protocol/checkpoint-events.ts';
import type { FileChange } from '../protocol/nodes.ts';
import { noteFiles, type RecordedTurn } from './turn.ts';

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

/** What revisions come to, in memory that follows the number of files alone. */
export class NetChanges {
  private readonly ofEndedRuns: RecordedTurn['files'] = new Map();
  private readonly latestRuns = new Map<string, FileRevision>();

  add(revisions: readonly FileRevision[]): void {
    for (const revision of revisions) {
      const last = this.latestRuns.get(revision.path);
      const goesOn = last && isSameVersion(last.after, revision.before);
      if (last && !goesOn && changesSomething(last)) noteFiles(this.ofEndedRuns, [fileChangeOf(last)]);
      this.latestRuns.set(revision.path, goesOn ? { ...last, after: revision.after } : revision);
    }
  }

  covers(path: string): boolean {
    return this.latestRuns.has(path);
  }

  /** Sorted by path. */
  byFile(): RecordedTurn['files'] {
    const net = new Map(this.ofEndedRuns);
    noteFiles(net, [...this.latestRuns.values()].filter(changesSomething).map(fileChangeOf));
    return new Map([...net].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}
