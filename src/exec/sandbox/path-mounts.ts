import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { bind, existing, type Mounts } from './mounts.ts';

/** One of these beside `bin` marks an installation, whose programs need the rest of it. */
const SIGNS_OF_INSTALLATION = ['lib', 'libexec', 'share', 'pkg', 'pyvenv.cfg'];

/** False if it was in view already, or is a private folder as a whole. */
function show(mounts: Mounts, real: string): boolean {
  if (mounts.kindAt(real) !== 'private' || mounts.list.some(({ path }) => path === real)) return false;
  mounts.add(bind('readOnly', real));
  return true;
}

function showFolder(mounts: Mounts, folder: string): boolean {
  const parent = dirname(folder);
  const isInstallation =
    basename(folder) === 'bin' && SIGNS_OF_INSTALLATION.some((name) => existsSync(join(parent, name)));
  return (isInstallation && show(mounts, parent)) || show(mounts, folder);
}

function linksIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}

/** A command could point a link of the project's at whatever it wants to see. */
function leadsThroughProject(mounts: Mounts, path: string): boolean {
  const isProjects = existing([path]).some((real) => mounts.kindAt(real) === 'writable');
  return isProjects || (path !== '/' && leadsThroughProject(mounts, dirname(path)));
}

function keepEntry(mounts: Mounts, entry: string): string {
  const [real] = isAbsolute(entry) ? existing([entry]) : [];
  if (!real || ![entry, real].some((path) => mounts.kindAt(path) === 'private')) return entry;
  if (!leadsThroughProject(mounts, entry) && showFolder(mounts, real)) {
    for (const program of existing(linksIn(real), (stats) => stats.isFile()))
      if (!showFolder(mounts, dirname(program))) show(mounts, program);
  }
  return real;
}

/**
 * Keeps the programs on PATH that a private folder would hide. Gives the PATH to use, in which a link in such a folder,
 * like fnm's under /run, is replaced by where it leads.
 */
export function keepPrograms(mounts: Mounts, searchPath: string): string {
  return searchPath
    .split(':')
    .map((entry) => keepEntry(mounts, entry))
    .join(':');
}
