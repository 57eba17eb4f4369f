import { readdir } from 'node:fs/promises';
import { locate } from '../workspace/location.ts';
import { statsIn } from './mentions.ts';
import { loadRoster } from './roster/roster.ts';

const MOST_PATHS = 200;
const UNTYPABLE = /[^\S ]|\p{Cc}/u;

/** One level at a time, and hidden files only after a dot, as in a shell. */
async function pathsBeginning(cwd: string, prefix: string): Promise<string[]> {
  const parent = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const begun = prefix.slice(parent.length);
  if (!statsIn(cwd, parent)) return [];
  const names = await readdir(locate(cwd, parent).real).catch((): string[] => []);
  return names
    .filter((name) => name.startsWith(begun) && (begun || !name.startsWith('.')) && !UNTYPABLE.test(name))
    .sort()
    .slice(0, MOST_PATHS)
    .map((name) => `${parent}${name}${statsIn(cwd, parent + name)?.isDirectory() ? '/' : ''}`);
}

/** What may follow an `@`: agents first, then paths, written as a message takes them. */
export async function completions(cwd: string, prefix: string): Promise<string[]> {
  const [{ agents }, paths] = await Promise.all([loadRoster(cwd), pathsBeginning(cwd, prefix.replaceAll('\\ ', ' '))]);
  const names = agents.map(({ name }) => name).filter((name) => name.startsWith(prefix.toLowerCase()));
  return [...names, ...paths.map((path) => path.replaceAll(' ', '\\ '))];
}
