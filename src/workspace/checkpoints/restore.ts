import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import { isSameVersion } from '../../session/revisions.ts';
import { messageOf } from '../../text/errors.ts';
import { fileError } from '../file-errors.ts';
import { resolveLinks } from '../location.ts';
import { isSecret } from '../sensitive.ts';
import { replaceFile } from '../text-file.ts';
import { removeEmptyTree, removeFoldersOf } from './folders.ts';
import { statsOf, versionAt, type Store } from './store.ts';

export interface Restoration {
  done: FileRevision[];
  /** Paths that no longer hold what the revision starts from. */
  changedSince: string[];
  /** A sentence for each file that couldn't be written. */
  faults: string[];
}

/** Whether a folder on the way has become a link, so that the path now means some other file. */
function isDiverted(path: string): boolean {
  try {
    return resolveLinks(dirname(path)) !== dirname(path);
  } catch {
    return false;
  }
}

function standingOf(project: string, { path, before, after }: FileRevision): 'ready' | 'needless' | 'changed' {
  const absolute = resolve(project, path);
  try {
    const now = isDiverted(absolute) ? undefined : versionAt(absolute);
    return isSameVersion(now, before) ? 'ready' : isSameVersion(now, after) ? 'needless' : 'changed';
  } catch {
    return 'changed';
  }
}

/** What `restore` would do. */
export function foresee(project: string, revisions: readonly FileRevision[]): Restoration {
  const restoration: Restoration = { done: [], changedSince: [], faults: [] };
  for (const revision of revisions) {
    const standing = standingOf(project, revision);
    if (standing === 'ready') restoration.done.push(revision);
    if (standing === 'changed') restoration.changedSince.push(revision.path);
  }
  return restoration;
}

async function put(path: string, { kind, isPrivate }: FileVersion, bytes: Buffer): Promise<void> {
  const present = statsOf(path);
  if (present?.isDirectory()) removeEmptyTree(path);
  else if (present && (kind === 'link' || present.isSymbolicLink())) rmSync(path);
  if (kind === 'link') {
    mkdirSync(dirname(path), { recursive: true });
    return symlinkSync(bytes, path);
  }
  await replaceFile(path, bytes, !present?.isFile() && (isPrivate || isSecret(path)) ? 0o600 : undefined);
  const { mode } = statSync(path);
  if (Boolean(mode & 0o100) !== (kind === 'executable'))
    chmodSync(path, kind === 'executable' ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
}

/** Carries out each revision whose file is still as it expects. `since` is when the work being reversed began. */
export async function restore(store: Store, revisions: readonly FileRevision[], since: number): Promise<Restoration> {
  const { project } = store;
  const restoration: Restoration = { done: [], changedSince: [], faults: [] };
  const attempt = async (revision: FileRevision, write: (path: string) => void | Promise<void>): Promise<void> => {
    const standing = standingOf(project, revision);
    if (standing === 'changed') restoration.changedSince.push(revision.path);
    if (standing !== 'ready') return;
    try {
      const path = resolve(project, revision.path);
      if (isDiverted(path)) throw new Error(`${revision.path} now lies behind a symbolic link.`);
      await write(path);
      restoration.done.push(revision);
    } catch (error) {
      restoration.faults.push(messageOf(fileError(revision.path, error)));
    }
  };

  // Removals come first: a file may be where a folder has to go.
  for (const revision of revisions) if (!revision.after) await attempt(revision, rmSync);
  removeFoldersOf(project, restoration.done, revisions, since);
  const writes = revisions.flatMap((revision) => (revision.after ? { revision, version: revision.after } : []));
  for await (const [{ revision, version }, bytes] of store.withBytes(writes, (write) => write.version.blob)) {
    if (bytes) await attempt(revision, (path) => put(path, version, bytes));
    else restoration.faults.push(`The copy of ${revision.path} is gone from the session's folder.`);
  }
  return restoration;
}
