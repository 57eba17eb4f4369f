// Sorts what git finds changed in a worktree: what a commit can hold, what none can, and what is no work at all.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import { splitAtNul } from '../../text/fields.ts';
import { isCache, isPackages } from './installed.ts';

export const STATUS = 'git status --porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=dirty';

export interface WrittenFile {
  path: string;
  /** Where it is on the disk, as bytes, since a name need not be UTF-8. */
  file: Buffer;
  isNew: boolean;
}

export interface Status {
  written: WrittenFile[];
  removed: WrittenFile[];
  /** What git won't take, installed packages and caches aside. */
  unheld: string[];
  /** Those of them that are git repositories of their own. */
  nested: string[];
}

export function writtenAt(top: string, name: Buffer, isNew: boolean): WrittenFile {
  return { path: name.toString(), file: Buffer.concat([Buffer.from(`${top}/`), name]), isNew };
}

/** Their names from `top`, as git takes them with `-z`. */
export function namesOf(top: string, files: readonly WrittenFile[]): Buffer {
  const start = Buffer.byteLength(top) + 1;
  return Buffer.concat(files.flatMap(({ file }) => [file.subarray(start), Buffer.of(0)]));
}

function declaresSubmodule(top: string, path: string): boolean {
  const file = join(top, '.gitmodules');
  const lines = statsOf(file)?.isFile() ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.some((line) => /^\s*path\s*=\s*(.*?)\s*$/.exec(line)?.[1] === path);
}

/** `output` is that of `STATUS`. `provided` are the paths that came from the user, whatever the ignore rules have become. */
export function readStatus(top: string, output: Buffer, provided: readonly string[]): Status {
  // As Latin-1, so that a name which is not UTF-8 goes back to git as it came.
  const entries = splitAtNul(output.toString('latin1')).map((line) => ({
    ...writtenAt(top, Buffer.from(line.slice(3).replace(/\/$/, ''), 'latin1'), line.startsWith('??')),
    code: line.slice(0, 2),
    isFolder: line.endsWith('/'),
  }));
  const tags = entries.filter(({ isNew, path }) => isNew && /\/(?:pyvenv\.cfg|CACHEDIR\.TAG)$/.test(path));
  const noWork = new Set([...provided, ...tags.map(({ path }) => dirname(path))]);
  const isNoWork = (path: string): boolean => path !== '.' && (noWork.has(path) || isNoWork(dirname(path)));

  const status: Status = { written: [], removed: [], unheld: [], nested: [] };
  for (const { code, isFolder, ...entry } of entries) {
    const { path, isNew } = entry;
    const isIgnored = code === '!!';
    if ((isNew || isIgnored) && isNoWork(path)) continue;
    if (isIgnored && (isPackages(top, path) || isCache(top, path))) continue;
    const isNested = isNew && isFolder && !declaresSubmodule(top, path);
    if (isNested) status.nested.push(path);
    if (isNested || isIgnored) status.unheld.push(path);
    else status[code.endsWith('D') ? 'removed' : 'written'].push(entry);
  }
  return status;
}
