// Finding the user's own files for an agent, with no help from links that a worker could have made.
import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin, statsOf } from '../../files/paths.ts';
import { entriesOf } from '../../files/walk.ts';

function leadsThrough(project: string, path: string): boolean {
  if (path === '/') return false;
  const entry = join(realpathSync.native(dirname(path)), basename(path));
  if (leadsThrough(project, dirname(path))) return true;
  if (!statsOf(entry)?.isSymbolicLink()) return false;
  return isWithin(project, entry) || leadsThrough(project, resolve(dirname(entry), readlinkSync(entry)));
}

/** Undefined if there is nothing there, or a link in the project leads out of it on the way. */
export function realPathOf(path: string, project: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const real = realpathSync.native(path);
  return isWithin(project, real) || !leadsThrough(project, path) ? real : undefined;
}

export function namesIn(folder: string): string[] {
  return entriesOf(folder).map(({ name }) => name);
}
