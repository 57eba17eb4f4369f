// A job in the sandbox can swap a folder for a link between Wilk's look at a path and its use of it. On Linux, a folder
// that is held open stays the one that was looked at.
import { closeSync, constants, mkdirSync, openSync, readlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { statsOf } from './paths.ts';

/** Throws unless the descriptor is of the file at this path, which has no link in it. */
export function requireOpenAt(descriptor: number, real: string): void {
  if (process.platform !== 'linux') return;
  // An editor may have saved over it since, and a disk may ignore case.
  const opened = readlinkSync(`/proc/self/fd/${descriptor}`).toLowerCase();
  if (![real, `${real} (deleted)`].some((path) => path.toLowerCase() === opened))
    throw new Error(`${real} changed while it was being opened, so nothing was done.`);
}

/** Calls `work` with a path that leads to `real` whatever is renamed meanwhile. Makes the folders that it lacks. */
export function inHeldFolder(real: string, work: (path: string) => void): void {
  const folder = dirname(real);
  if (!statsOf(folder)) inHeldFolder(folder, (path) => mkdirSync(path));
  const descriptor = openSync(folder, constants.O_DIRECTORY);
  try {
    requireOpenAt(descriptor, folder);
    work(`/proc/self/fd/${descriptor}/${basename(real)}`);
  } finally {
    closeSync(descriptor);
  }
}
