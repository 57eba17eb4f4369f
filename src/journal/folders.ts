import { statSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../files/paths.ts';

export function sessionsFolder(): string {
  return join(stateFolder(), 'sessions');
}

export function sessionFolder(id: string): string {
  return join(sessionsFolder(), id);
}

/** The private state of the session's other agents. It is apart, since a model may read the session's own folder. */
export function agentsFolder(id: string): string {
  return join(stateFolder(), 'agents', id);
}

export function journalFile(id: string): string {
  return join(sessionFolder(id), 'journal.jsonl');
}

/** Random from its first character, so that a short prefix names it. It is no secret, and `crypto` is slow to load. */
export function newSessionId(): string {
  return Math.floor(Math.random() * 16 ** 10)
    .toString(16)
    .padStart(10, '0');
}

/** Stays the same when a folder is renamed. The time tells it from a later folder that got the same inode. */
export function folderIdOf(folder: string): string | undefined {
  const stats = statSync(folder, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino}-${stats.birthtimeNs}`;
}
