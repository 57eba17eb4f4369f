import { existsSync, lstatSync, readFileSync, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { codeOf } from '../text/errors.ts';

export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'wilk');
}

/** Holds a folder for each swap of files that is under way, or that a kill cut short. */
export function swapsFolder(): string {
  return join(stateFolder(), 'swaps');
}

/** Holds a record for each login that an agent in the sandbox has a copy of. */
export function loginsFolder(): string {
  return join(stateFolder(), 'logins');
}

/** Unlike `realpath`, also follows a link to a file that is yet to be made. */
export function resolveLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  const folder = resolveLinks(dirname(path));
  const last = join(folder, basename(path));
  const target = lstatSync(last, { throwIfNoEntry: false })?.isSymbolicLink() && resolve(folder, readlinkSync(last));
  return target ? resolveLinks(target) : last;
}

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

export function holdsHome(folder: string): boolean {
  return isWithin(folder, resolveLinks(homedir()));
}

/** Undefined if there is nothing there, even where a part of the path is a file. */
export function statsOf(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The files and links under a folder, by their paths from it. No link is followed. */
export function plainFilesIn(folder: string, below = ''): string[] {
  return readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? plainFilesIn(folder, join(below, entry.name)) : join(below, entry.name),
  );
}

/** Wilk's git must not be found where a command can write, such as node_modules/.bin. */
export function pathOutside(project: string, path = process.env.PATH): string | undefined {
  const isSafe = (folder: string): boolean => isAbsolute(folder) && !isWithin(project, folder);
  return holdsHome(project) ? path : path?.split(':').filter(isSafe).join(':') || undefined;
}

/** Nearest first. For a relative path, the last is `.`. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** Empty if there is no such file. */
export const textAt = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');
