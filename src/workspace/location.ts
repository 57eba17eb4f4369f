import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { codeOf } from '../text/errors.ts';
import { fileError } from './file-errors.ts';
import { isSecret } from './sensitive.ts';

/** Where a path really leads. The file needn't exist. */
export interface Location {
  /** As it was asked for, tidied. */
  name: string;
  /** Absolute, with every symlink resolved. */
  real: string;
  /** `real`, but relative if it is in the project. */
  path: string;
  isOutside: boolean;
  isSecret: boolean;
}

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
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

export function holdsHome(folder: string): boolean {
  return isWithin(folder, resolveLinks(homedir()));
}

function shorten(project: string, path: string): string {
  return isWithin(project, path) ? relative(project, path) || '.' : path;
}

export function locate(project: string, asked: string): Location {
  const absolute = resolve(
    project,
    asked.replace(/^~(?=\/|$)/, () => homedir()),
  );
  const name = shorten(project, absolute);
  try {
    const real = resolveLinks(absolute);
    const path = shorten(project, real);
    return { name, real, path, isOutside: !isWithin(project, real), isSecret: isSecret(name) || isSecret(path) };
  } catch (error) {
    throw fileError(name, error);
  }
}
