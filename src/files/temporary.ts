// A killed process can't remove its temporary files. So each is listed in the state folder, for a later process to do it.
import { mkdirSync, readdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { codeOf } from '../text/errors.ts';
import { stateFolder } from './paths.ts';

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

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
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

/** Removes the temporary files of processes that were killed. */
export function removeAbandonedFiles(): void {
  bestEffort(() => {
    for (const name of readdirSync(listFolder())) {
      const pid = TEMPORARY_NAME.exec(name)?.[1];
      if (!pid || isAlive(Number(pid))) continue;
      const path = readlinkSync(join(listFolder(), name));
      if (basename(path) === name) removeTemporary(path);
    }
  });
}
