import { statSync, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { typedPath } from './mentions.ts';
import { loadRoster } from './roster/roster.ts';

const MOST_COMPLETIONS = 200;

function isFolder(entry: Dirent, folder: string): boolean {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  try {
    return statSync(join(folder, entry.name)).isDirectory();
  } catch {
    return false;
  }
}

/** One level at a time, and hidden files only after a dot, as in a shell. */
async function pathsBeginning(cwd: string, prefix: string): Promise<string[]> {
  const parent = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const begun = prefix.slice(parent.length);
  const folder = typedPath(cwd, parent);
  const entries = await readdir(folder, { withFileTypes: true }).catch((): Dirent[] => []);
  return entries
    .filter(({ name }) => name.startsWith(begun) && (begun || !name.startsWith('.')) && !/[^\S ]|\p{C}/u.test(name))
    .map((entry) => `${parent}${entry.name}${isFolder(entry, folder) ? '/' : ''}`)
    .sort();
}

/** What may follow an `@`: agents first, then paths, written as a message takes them. */
export async function completions(cwd: string, prefix: string): Promise<string[]> {
  const [{ agents }, paths] = await Promise.all([loadRoster(cwd), pathsBeginning(cwd, prefix.replaceAll('\\ ', ' '))]);
  const names = agents.map(({ name }) => name).filter((name) => name.startsWith(prefix.toLowerCase()));
  return [...names, ...paths.map((path) => path.replaceAll(' ', '\\ '))].slice(0, MOST_COMPLETIONS);
}
