import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import { fileError } from '../files/errors.ts';
import { isWithin, resolveLinks } from '../files/paths.ts';
import { isSecret } from '../files/sensitive.ts';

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
