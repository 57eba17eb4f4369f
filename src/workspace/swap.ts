// Puts other versions of some files in place for a moment. The files themselves are only renamed away and back, and a
// record of that is on the disk first, so the next `wilk` command can finish the job after a kill.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  rmdirSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { swapsFolder } from '../files/paths.ts';

export interface Substitute {
  /** Absolute. */
  path: string;
  /** Absent for a file that is to be missing. */
  content?: { bytes: Buffer; kind: 'file' | 'executable' | 'link' };
}

interface SwapRecord {
  /** Where the files wait, each under its index, with a copy of its substitute beside it. */
  aside: string;
  entries: { path: string; existed: boolean }[];
  madeFolders: string[];
}

function lstat(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function contentOf(path: string): Buffer | undefined {
  const stats = lstat(path);
  return stats?.isFile() ? readFileSync(path) : stats?.isSymbolicLink() ? readlinkSync(path, 'buffer') : undefined;
}

function create(path: string, { bytes, kind }: NonNullable<Substitute['content']>): void {
  if (kind === 'link') symlinkSync(bytes, path);
  else writeFileSync(path, bytes, { mode: kind === 'executable' ? 0o755 : 0o644 });
}

/** Build tools and Python's caches go by this time, some in whole seconds, and would otherwise keep the other version. */
function stampAfter(path: string, earlier: Stats | undefined): void {
  const seconds = Math.max(Date.now() / 1000, Math.floor((earlier?.mtimeMs ?? 0) / 1000) + 1);
  if (lstat(path)?.isFile()) utimesSync(path, seconds, seconds);
}

/** The folders from `root` down to the file. */
function foldersTo(root: string, path: string): string[] {
  const folder = dirname(path);
  return folder.startsWith(`${root}/`) ? [...foldersTo(root, folder), folder] : [];
}

function recordFor(root: string, aside: string, substitutes: readonly Substitute[]): SwapRecord {
  const entries = new Map<string, boolean>();
  const madeFolders = new Set<string>();
  const isGone = (path: string): boolean => [...foldersTo(root, path), path].some((each) => entries.has(each));
  for (const { path, content } of substitutes) {
    // A link or a file where a folder was makes way too, so that nothing is written through it.
    for (const folder of content ? foldersTo(root, path) : []) {
      const stats = isGone(folder) ? undefined : lstat(folder);
      if (stats && !stats.isDirectory()) entries.set(folder, true);
      if (!stats?.isDirectory()) madeFolders.add(folder);
    }
    if (!entries.has(path)) entries.set(path, !isGone(path) && lstat(path) !== undefined);
  }
  return { aside, entries: [...entries].map(([path, existed]) => ({ path, existed })), madeFolders: [...madeFolders] };
}

/** `folder` is for this swap alone, under `swapsFolder()`. Whatever happens, `swapBack` undoes it. */
export function swapIn(folder: string, root: string, substitutes: readonly Substitute[]): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A rename can't cross file systems.
  const aside = statSync(folder).dev === statSync(root).dev ? join(folder, 'aside') : join(root, '.wilk-aside');
  const record = recordFor(root, aside, substitutes);
  writeFileSync(join(folder, 'record.part'), JSON.stringify(record), { flush: true });
  renameSync(join(folder, 'record.part'), join(folder, 'record.json'));
  mkdirSync(aside);
  writeFileSync(join(aside, '.gitignore'), '*\n');
  const contents = new Map(substitutes.map(({ path, content }) => [path, content]));
  for (const [index, { path, existed }] of record.entries.entries()) {
    const [content, waiting, before] = [contents.get(path), join(aside, String(index)), lstat(path)];
    if (content) for (const copy of ['put', 'new']) create(`${waiting}.${copy}`, content);
    if (existed) renameSync(path, waiting);
    if (!content) continue;
    mkdirSync(dirname(path), { recursive: true });
    renameSync(`${waiting}.new`, path);
    stampAfter(path, before);
  }
}

function removeIfEmpty(folder: string): void {
  if (lstat(folder)?.isDirectory() && !readdirSync(folder).length) rmdirSync(folder);
}

/**
 * Gives a sentence for each file that was changed while its substitute was in place. Both versions are then kept. After
 * a crash that change may be the user's, so it is the one that stays in place.
 */
export function swapBack(folder: string, { afterCrash = false } = {}): string[] {
  const file = join(folder, 'record.json');
  const { aside, entries, madeFolders }: SwapRecord = existsSync(file)
    ? (JSON.parse(readFileSync(file, 'utf8')) as SwapRecord)
    : { aside: folder, entries: [], madeFolders: [] };
  const conflicts: string[] = [];
  const keep = (from: string, path: string): void => {
    const kept = `${path}.wilk-kept-${Date.now()}`;
    renameSync(from, kept);
    conflicts.push(`${path} was changed while Wilk had its earlier version in place. The other version is ${kept}.`);
  };
  for (const [index, { path, existed }] of [...entries.entries()].reverse()) {
    const waiting = join(aside, String(index));
    if (existed && !lstat(waiting)) continue;
    for (const made of madeFolders.toReversed()) if (`${made}/`.startsWith(`${path}/`)) removeIfEmpty(made);
    const [present, put] = [lstat(path), contentOf(`${waiting}.put`)];
    const isChanged = present && !(put && contentOf(path)?.equals(put));
    if (isChanged && afterCrash) {
      if (existed) keep(waiting, path);
      continue;
    }
    if (isChanged) keep(path, path);
    if (!existed) rmSync(path, { force: true });
    else {
      mkdirSync(dirname(path), { recursive: true });
      renameSync(waiting, path);
      stampAfter(path, present);
    }
  }
  for (const made of madeFolders.toReversed()) removeIfEmpty(made);
  for (const own of [aside, folder]) rmSync(own, { recursive: true, force: true });
  return conflicts;
}

/** Finishes the swaps of engines that died. A swap's folder is named `<session>.<pid>.<node>`. */
export async function recoverSwaps(pidOf: (session: string) => Promise<number | undefined>): Promise<string[]> {
  const told: string[] = [];
  for (const name of existsSync(swapsFolder()) ? readdirSync(swapsFolder()) : []) {
    const [session = '', pid] = name.split('.');
    if (String(await pidOf(session)) !== pid) told.push(...swapBack(join(swapsFolder(), name), { afterCrash: true }));
  }
  return told;
}
