import { readFileSync, readdirSync, statSync, type Dirent } from 'node:fs';
import { join } from 'node:path';

const NOT_ENTERED = /^(?:node_modules|\.git|\.?venv|vendor|target|__pycache__|\.cache|\.tox|\.next)$/;
const MOST_FOLDERS = 2000;
const LARGEST_BYTES = 1_000_000;

/** None if it can't be listed. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The folders at and under `roots`, nearest first, but for installed packages and caches. No link is followed. */
export function* sourceFolders(roots: readonly string[], most = MOST_FOLDERS): Generator<[string, Dirent[]]> {
  const folders = new Set(roots);
  for (const folder of folders) {
    const entries = entriesOf(folder);
    yield [folder, entries];
    for (const entry of entries)
      if (entry.isDirectory() && folders.size < most && !NOT_ENTERED.test(entry.name))
        folders.add(join(folder, entry.name));
  }
}

/** Empty unless it is a small plain file that can be read. A pipe, which a password manager may serve, would never end. */
export function smallText(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST_BYTES) return '';
    const bytes = readFileSync(file);
    return bytes.toString(bytes[0] === 0xff ? 'utf16le' : 'utf8');
  } catch {
    return '';
  }
}
