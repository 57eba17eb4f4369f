// A plan is only ever written to a name that is free.
import fs from 'node:fs';
import { dirname, format, parse } from 'node:path';
import { replaceFile } from '../../files/replace.ts';
import { UsageError, codeOf, messageOf } from '../../text/errors.ts';

export const DEFAULT_NAME = 'plan.md';

function isTaken(path: string): boolean {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw new UsageError(`${path} can't be written (${codeOf(error) ?? messageOf(error)}). Name another file.`);
  }
}

/** Throws a `UsageError`, so that no request is spent on a plan that has nowhere to go. */
export function requireFreeName(path: string, name: string, remedy: string): void {
  if (isTaken(path)) throw new UsageError(`${name} is there already, and is never overwritten. ${remedy}`);
  let folder = dirname(path);
  while (!fs.existsSync(folder)) folder = dirname(folder);
  try {
    fs.accessSync(`${folder}/.`, fs.constants.W_OK);
  } catch (error) {
    throw new UsageError(`${name} can't be written (${codeOf(error) ?? messageOf(error)}). ${remedy}`);
  }
}

/** `plan.md`, or else `plan-2.md`, and so on. */
export function freeNameLike(path: string): string {
  const { dir, name, ext } = parse(path);
  let free = path;
  for (let number = 2; isTaken(free); number++) free = format({ dir, name: `${name}-${number}`, ext });
  return free;
}

/** Fails if the name is taken, and leaves nothing if the text can't be written whole. */
export function createFile(path: string, text: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.closeSync(fs.openSync(path, 'wx'));
  try {
    replaceFile(path, text);
  } catch (error) {
    fs.rmSync(path);
    throw error;
  }
}
