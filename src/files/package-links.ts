import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from './paths.ts';

export const pathsUnder = (folder: string): string[] =>
  statsOf(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** The links among installed packages, with where each leads as it is written. */
export function packageLinks(top: string, installed: readonly string[]): { link: string; target: string }[] {
  return installed
    .filter((path) => path.endsWith('node_modules'))
    .flatMap((path) => pathsUnder(join(top, path)))
    .flatMap((entry) => (/\/@[^/]+$/.test(entry) ? pathsUnder(entry) : entry))
    .filter((entry) => statsOf(entry)?.isSymbolicLink())
    .map((link) => ({ link, target: readlinkSync(link) }));
}
