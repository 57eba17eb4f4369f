// A killed process can't remove its temporary files. So each is listed in the state folder, for a later process to do it.
import { mkdirSync, readdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stateFolder } from './paths.ts';
import { isAlive } from './proc.ts';

const TEMPORARY_NAME = /^\.wilk-(\d+)-\w+\.tmp$/;

const listFolder = (): string => join(stateFolder(), 'temporary');

/** Cleaning up must never fail the write that it belongs to, or hide that write's own error. */
function bestEffort(work: () => void): void {
  try {
    work();
  } catch {
    // At worst a temporary file is left behind.
  }
}

/** An unused path in `folder`. Give it to `removeTemporary` afterwards, even if it was renamed. */
export function temporaryPath(folder: string): string {
  const name = `.wilk-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  bestEffort(() => {
    mkdirSync(listFolder(), { recursive: true, mode: 0o700 });
    symlinkSync(join(realpathSync.native(folder), name), join(listFolder(), name));
  });
  return join(folder, name);
}

export function removeTemporary(path: string): void {
  bestEffort(() => rmSync(path, { force: true }));
  bestEffort(() => rmSync(join(listFolder(), basename(path)), { force: true }));
}

function removeIfAbandoned(name: string): void {
  const pid = TEMPORARY_NAME.exec(name)?.[1];
  if (!pid || isAlive(Number(pid))) return;
  const path = readlinkSync(join(listFolder(), name));
  if (basename(path) === name) removeTemporary(path);
}

/** Removes the temporary files of processes that were killed. Another process may be doing the same. */
export function removeAbandonedFiles(): void {
  bestEffort(() => {
    for (const name of readdirSync(listFolder())) bestEffort(() => removeIfAbandoned(name));
  });
}
