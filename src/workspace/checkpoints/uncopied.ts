// Finds what a command changed that no snapshot holds, so that undo can name it, and deletes no only copy.
import { readdirSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { statsOf, isWithin } from '../../files/paths.ts';
import { type Snapshot } from './snapshots.ts';
import { ALWAYS_IGNORED } from '../../git/checkouts/installed.ts';

/** A file system stamps files by a coarser clock than `Date.now`. */
export const CLOCK_SLACK_MS = 15;
/** Every command pays for the look into ignored folders, so it stops after this many entries. */
const MOST_INSPECTED = 2000;

const OUTSIDE_PATH = /(?<=^|[\s=<>])(?:(["'])((?:\/|\.\.\/)[^"'\n]*)\1|((?:\/|\.\.\/|~\/)[^\s"';&|<>()]*))/g;
/** These give a copy its original's date, as a move does. */
const KEEPS_DATES = /\b(?:cp|rsync|scp|tar|unzip|gunzip|7z|curl|wget)\b|\btouch -[dtr]/;
const REMOVES = /\b(?:mv|rm|unlink|shred)\b|--(?:remove|delete)/;

/** A command, and the files outside the project that it names, as they were before it ran. */
export interface CommandScope {
  text: string;
  outside: Map<string, Stats>;
}

export function scopeOf(project: string, text = ''): CommandScope {
  const outside = new Map<string, Stats>();
  for (const [, , quoted, bare = ''] of text.matchAll(OUTSIDE_PATH)) {
    const path = resolve(project, quoted ?? bare.replace(/^~/, homedir));
    const stats = isWithin(project, path) ? undefined : statsOf(path);
    if (stats?.isFile() || stats?.isDirectory()) outside.set(path, stats);
  }
  return { text, outside };
}

/** Whether the file now at `path` may have been moved in, such as by `mv ~/Downloads/data.csv .`. */
export function mayBeMovedIn(path: string, start: number, { text, outside }: CommandScope): boolean {
  const stats = statsOf(path);
  if (!stats) return false;
  for (const [source, was] of outside) {
    const isAlike = was.isFile() ? was.size === stats.size : path.split('/').includes(basename(source));
    if (isAlike && !statsOf(source)) return true;
  }
  const since = start - CLOCK_SLACK_MS;
  if (stats.mtimeMs >= since && stats.mtimeMs <= Date.now() + CLOCK_SLACK_MS) return false;
  // From another disk, a move makes a new file with the old date.
  return stats.birthtimeMs < since || !KEEPS_DATES.test(text) || REMOVES.test(text);
}

/** An ignored folder counts if anything in it has changed. */
function changedIgnored(project: string, { ignored, time }: Snapshot): string[] {
  let left = MOST_INSPECTED;
  const hasChanged = (path: string): boolean => {
    const stats = statsOf(path);
    if (!stats || stats.mtimeMs >= time) return true;
    try {
      return (
        stats.isDirectory() && left > 0 && readdirSync(path).some((name) => left-- > 0 && hasChanged(join(path, name)))
      );
    } catch {
      return false;
    }
  };
  // What tools keep for themselves changes all the time, and is worth naming only once it is gone.
  const isCache = (path: string): boolean =>
    ALWAYS_IGNORED.includes(`${basename(path)}/`) || /(^|\/)\.[^/]*cache\/$/.test(path);
  return [...ignored].filter((path) =>
    isCache(path) ? !statsOf(join(project, path)) : hasChanged(join(project, path)),
  );
}

/** Large and ignored files, the history of repositories, and files outside the project that the command names. */
export function uncopiedChanges(project: string, before: Snapshot, after: Snapshot, scope: CommandScope): string[] {
  const large = [...before.large.keys(), ...after.large.keys()];
  const outside = [...scope.outside].filter(([path, was]) =>
    was.isFile() ? statsOf(path)?.mtimeMs !== was.mtimeMs : !statsOf(path),
  );
  const hasHeadMoved = (statsOf(join(project, '.git/logs/HEAD'))?.mtimeMs ?? 0) >= before.time;
  return [
    ...large.filter((path) => before.large.get(path) !== after.large.get(path)),
    ...changedIgnored(project, before),
    ...outside.map(([path]) => path),
    ...[...before.repositories].filter((path) => !after.repositories.has(path)).map((path) => `${path}/`),
    ...(hasHeadMoved ? ['.git/'] : []),
  ];
}
