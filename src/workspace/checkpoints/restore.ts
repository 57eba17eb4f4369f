import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, rmdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileError } from '../../files/errors.ts';
import { statsOf, resolveLinks } from '../../files/paths.ts';
import { replaceFile, replaceWithLink } from '../../files/replace.ts';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import { isSameVersion } from '../../session/revisions.ts';
import { messageOf } from '../../text/errors.ts';
import { isSecret } from '../../files/sensitive.ts';
import { versionAt, type Store } from './store.ts';
import { CLOCK_SLACK_MS } from './uncopied.ts';

export interface RestoreResult {
  done: FileRevision[];
  /** Paths that no longer hold what the revision starts from. */
  changedSince: string[];
  /** Paths whose copy is gone from the store. */
  lost: string[];
  /** A sentence for each file that couldn't be written, and may be at another try. */
  faults: string[];
  warnings: string[];
}

/** Whether a folder on the way has become a link, so that the path now means some other file. */
function isBehindLink(path: string): boolean {
  try {
    return resolveLinks(dirname(path)) !== dirname(path);
  } catch {
    return false;
  }
}

/** Which side of the revision its file holds now. */
export function sideOnDisk(project: string, { path, before, after }: FileRevision): 'before' | 'after' | 'neither' {
  const absolute = resolve(project, path);
  try {
    const now = isBehindLink(absolute) ? undefined : versionAt(absolute);
    return isSameVersion(now, before) ? 'before' : isSameVersion(now, after) ? 'after' : 'neither';
  } catch {
    return 'neither';
  }
}

function parentsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === dirname(parent) ? [] : [parent, ...parentsOf(parent)];
}

/** Checkpoints hold no folders, so those that the work made or renamed are worked out from the files to remove. */
function foldersToRemove(project: string, revisions: readonly FileRevision[], since: number): string[] {
  const origins = new Map(revisions.filter(({ before }) => !before).map(({ path, after }) => [after?.blob, path]));
  const folders = new Set<string>();
  for (const { path, before } of revisions.filter(({ after }) => !after)) {
    // Where the file was moved from. A folder that is missing there is this one, under its old name.
    let origin = resolve(project, origins.get(before?.blob) ?? '.');
    for (const folder of parentsOf(resolve(project, path))) {
      origin = dirname(origin);
      const isOlder = (statsOf(folder)?.birthtimeMs ?? 0) < since - CLOCK_SLACK_MS;
      if (folder === project || (isOlder && existsSync(origin))) break;
      folders.add(folder);
    }
  }
  return [...folders].sort((a, b) => b.length - a.length);
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It has something else in it, or is gone already.
  }
}

/** Throws if there is a file anywhere in it. */
function removeEmptyTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) removeEmptyTree(join(folder, entry.name));
  rmdirSync(folder);
}

function writeVersion(path: string, version: FileVersion, bytes: Buffer, warn: (text: string) => void): void {
  if (statsOf(path)?.isDirectory()) removeEmptyTree(path);
  mkdirSync(dirname(path), { recursive: true });
  if (version.kind === 'link') return replaceWithLink(path, bytes);
  const mode = version.isPrivate || isSecret(path) ? 0o600 : undefined;
  replaceFile(path, bytes, { force: true, mode, isExecutable: version.kind === 'executable', warn });
}

/** Takes a move back by a rename, which needs no free space and keeps the file's mode. False if that can't be done. */
function renameBack(project: string, removal: FileRevision, creation: FileRevision): boolean {
  const [from, to] = [resolve(project, removal.path), resolve(project, creation.path)];
  if (!isSameVersion(removal.before, creation.after) || statsOf(to) || isBehindLink(to)) return false;
  try {
    if (sideOnDisk(project, removal) !== 'before') return false;
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

/** Gives the revisions that renames have carried out. Files with the same content may not be each other's, so are left. */
function renameAllBack(project: string, revisions: readonly FileRevision[]): Set<FileRevision> {
  const byBlob = new Map<string | undefined, FileRevision[]>();
  for (const revision of revisions.filter(({ before, after }) => !before || !after)) {
    const blob = (revision.before ?? revision.after)?.blob;
    const group = byBlob.get(blob) ?? [];
    byBlob.set(blob, group);
    group.push(revision);
  }
  const moves = [...byBlob.values()].filter((pair) => {
    const [removal, creation] = [pair.find(({ before }) => before), pair.find(({ after }) => after)];
    return pair.length === 2 && removal && creation && renameBack(project, removal, creation);
  });
  return new Set(moves.flat());
}

/**
 * Carries out each revision whose file is still as it expects, and only once the store holds what that file loses.
 * `since` is when the work being reversed began.
 */
export async function restore(store: Store, all: readonly FileRevision[], since: number): Promise<RestoreResult> {
  const { project } = store;
  const result: RestoreResult = { done: [], changedSince: [], lost: [], faults: [], warnings: [] };
  const unkept = await store.missing(all.flatMap(({ before }) => before?.blob ?? []));
  const attempt = async (revision: FileRevision, write: (path: string) => void): Promise<void> => {
    const path = resolve(project, revision.path);
    try {
      if (unkept.has(revision.before?.blob ?? '')) await store.keep(path);
      const side = sideOnDisk(project, revision);
      if (side === 'neither') result.changedSince.push(revision.path);
      if (side !== 'before') return;
      if (isBehindLink(path)) throw new Error(`${revision.path} now lies behind a symbolic link.`);
      write(path);
      result.done.push(revision);
    } catch (error) {
      result.faults.push(messageOf(fileError(revision.path, error)));
    }
  };

  const folders = foldersToRemove(project, all, since);
  const renamed = renameAllBack(project, all);
  result.done = [...renamed];
  const revisions = all.filter((revision) => !renamed.has(revision));
  const writes = revisions.flatMap((revision) => (revision.after ? { revision, version: revision.after } : []));
  const written = new Set(writes.map(({ revision }) => revision.path));
  const needed = new Set([...written].flatMap(parentsOf));
  const isInTheWay = ({ path }: FileRevision): boolean =>
    needed.has(path) || parentsOf(path).some((parent) => written.has(parent));
  const removals = revisions.filter(({ after }) => !after);

  for (const revision of removals.filter(isInTheWay)) await attempt(revision, rmSync);
  const warn = (text: string): void => void result.warnings.push(text);
  for await (const [{ revision, version }, bytes] of store.withBytes(writes, (write) => write.version.blob)) {
    if (bytes) await attempt(revision, (path) => writeVersion(path, version, bytes, warn));
    else result.lost.push(revision.path);
  }
  // The other removals come last, so that a moved file is at one of its two paths wherever this stops.
  const done = new Set(result.done);
  const unwritten = new Set(writes.filter(({ revision }) => !done.has(revision)).map(({ version }) => version.blob));
  for (const revision of removals.filter((each) => !isInTheWay(each))) {
    if (!result.faults.length || !unwritten.has(revision.before?.blob ?? '')) await attempt(revision, rmSync);
  }
  folders.forEach(removeIfEmpty);
  result.done.sort((a, b) => (a.path < b.path ? -1 : 1));
  return result;
}
