import { mkdirSync, rmSync, statSync, existsSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, resolve, join } from 'node:path';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import { isSameVersion } from '../../session/revisions.ts';
import { messageOf } from '../../text/errors.ts';
import { fileError } from '../../files/errors.ts';
import { resolveLinks } from '../../files/paths.ts';
import { isSecret } from '../sensitive.ts';
import { replaceFile, replaceWithLink } from '../../files/replace.ts';
import { statsOf, versionAt, type Store } from './store.ts';
import { CLOCK_SLACK_MS } from './compare.ts';

// Checkpoints hold no folders, so what becomes of one is worked out from the files in it.

/** Throws if there is a file anywhere in it. */
function removeEmptyTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) removeEmptyTree(join(folder, entry.name));
  rmdirSync(folder);
}

/** `origin` is where the file was moved from. A folder that is missing there is this one, under its old name. */
function removeEmptied(project: string, file: string, origin: string, since: number): void {
  try {
    for (let folder = dirname(file), old = dirname(origin); folder !== project; folder = dirname(folder)) {
      if (existsSync(old) && statSync(folder).birthtimeMs < since - CLOCK_SLACK_MS) return;
      rmdirSync(folder);
      old = dirname(old);
    }
  } catch {
    // The folder has something else in it, or is gone already.
  }
}

/** Removes the folders that were made or renamed for the `removed` files, if nothing else is in them. */
function removeFoldersOf(project: string, removed: FileRevision[], all: readonly FileRevision[], since: number): void {
  const origins = new Map(all.filter(({ before }) => !before).map(({ path, after }) => [after?.blob, path]));
  for (const { path, before } of removed)
    removeEmptied(project, resolve(project, path), resolve(project, origins.get(before?.blob) ?? '.'), since);
}

export interface RestoreResult {
  done: FileRevision[];
  /** Paths that no longer hold what the revision starts from. */
  changedSince: string[];
  /** A sentence for each file that couldn't be written. */
  faults: string[];
}

/** Whether a folder on the way has become a link, so that the path now means some other file. */
function isBehindLink(path: string): boolean {
  try {
    return resolveLinks(dirname(path)) !== dirname(path);
  } catch {
    return false;
  }
}

function stateOf(project: string, { path, before, after }: FileRevision): 'ready' | 'needless' | 'changed' {
  const absolute = resolve(project, path);
  try {
    const now = isBehindLink(absolute) ? undefined : versionAt(absolute);
    return isSameVersion(now, before) ? 'ready' : isSameVersion(now, after) ? 'needless' : 'changed';
  } catch {
    return 'changed';
  }
}

/** What `restore` would do. */
export function previewRestore(project: string, revisions: readonly FileRevision[]): RestoreResult {
  const result: RestoreResult = { done: [], changedSince: [], faults: [] };
  for (const revision of revisions) {
    const state = stateOf(project, revision);
    if (state === 'ready') result.done.push(revision);
    if (state === 'changed') result.changedSince.push(revision.path);
  }
  return result;
}

function writeVersion(path: string, { kind, isPrivate }: FileVersion, bytes: Buffer): void {
  if (statsOf(path)?.isDirectory()) removeEmptyTree(path);
  mkdirSync(dirname(path), { recursive: true });
  if (kind === 'link') return replaceWithLink(path, bytes);
  const mode = isPrivate || isSecret(path) ? 0o600 : undefined;
  replaceFile(path, bytes, { force: true, mode, isExecutable: kind === 'executable' });
}

/** Carries out each revision whose file is still as it expects. `since` is when the work being reversed began. */
export async function restore(store: Store, revisions: readonly FileRevision[], since: number): Promise<RestoreResult> {
  const { project } = store;
  const result: RestoreResult = { done: [], changedSince: [], faults: [] };
  const attempt = async (revision: FileRevision, write: (path: string) => void | Promise<void>): Promise<void> => {
    const state = stateOf(project, revision);
    if (state === 'changed') result.changedSince.push(revision.path);
    if (state !== 'ready') return;
    try {
      const path = resolve(project, revision.path);
      if (isBehindLink(path)) throw new Error(`${revision.path} now lies behind a symbolic link.`);
      await write(path);
      result.done.push(revision);
    } catch (error) {
      result.faults.push(messageOf(fileError(revision.path, error)));
    }
  };

  // Removals come first: a file may be where a folder has to go.
  for (const revision of revisions) if (!revision.after) await attempt(revision, rmSync);
  removeFoldersOf(project, result.done, revisions, since);
  const writes = revisions.flatMap((revision) => (revision.after ? { revision, version: revision.after } : []));
  for await (const [{ revision, version }, bytes] of store.withBytes(writes, (write) => write.version.blob)) {
    if (bytes) await attempt(revision, (path) => writeVersion(path, version, bytes));
    else result.faults.push(`The copy of ${revision.path} is gone from the session's folder.`);
  }
  return result;
}
