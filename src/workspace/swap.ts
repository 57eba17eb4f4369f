// Puts other versions of some files in place for a moment. The files themselves are only renamed away and back, and a
// record of that is on the disk first, so the next `wilk` command can finish the job after a kill.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statsOf, stateFolder, swapsFolder } from '../files/paths.ts';
import { messageOf } from '../text/errors.ts';

export interface Substitute {
  /** Absolute. */
  path: string;
  /** Absent for a file that is to be missing. */
  content?: { bytes: Buffer; kind: 'file' | 'executable' | 'link' };
}

interface SwapBack {
  afterCrash?: boolean;
  /** Whether a change to this file is only a build's, and needn't be kept. */
  isOutput?: (path: string) => boolean;
}

interface Entry {
  path: string;
  existed: boolean;
}

interface SwapRecord {
  /** Where the files wait, each under its index, with a copy of its substitute beside it. */
  aside: string;
  entries: Entry[];
  madeFolders: string[];
}

function contentOf(path: string): Buffer | undefined {
  const stats = statsOf(path);
  return stats?.isFile() ? readFileSync(path) : stats?.isSymbolicLink() ? readlinkSync(path, 'buffer') : undefined;
}

function create(path: string, { bytes, kind }: NonNullable<Substitute['content']>): void {
  if (kind === 'link') symlinkSync(bytes, path);
  else writeFileSync(path, bytes, { mode: kind === 'executable' ? 0o755 : 0o644 });
}

/** Build tools and Python's caches go by this time, some in whole seconds, and would otherwise keep the other version. */
function stampAfter(path: string, earlier: Stats | undefined): void {
  const seconds = Math.max(Date.now() / 1000, Math.floor((earlier?.mtimeMs ?? 0) / 1000) + 1);
  if (statsOf(path)?.isFile()) utimesSync(path, seconds, seconds);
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
      const stats = isGone(folder) ? undefined : statsOf(folder);
      if (stats && !stats.isDirectory()) entries.set(folder, true);
      if (!stats?.isDirectory()) madeFolders.add(folder);
    }
    if (!entries.has(path)) entries.set(path, !isGone(path) && statsOf(path) !== undefined);
  }
  return { aside, entries: [...entries].map(([path, existed]) => ({ path, existed })), madeFolders: [...madeFolders] };
}

/** `folder` is for this swap alone, under `swapsFolder()`. Whatever happens, `swapBack` undoes it. */
export function swapIn(folder: string, root: string, substitutes: readonly Substitute[]): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A rename can't cross file systems.
  const aside =
    statSync(folder).dev === statSync(root).dev ? join(folder, 'aside') : join(root, `.wilk-aside.${basename(folder)}`);
  const record = recordFor(root, aside, substitutes);
  writeFileSync(join(folder, 'record.part'), JSON.stringify(record), { flush: true });
  renameSync(join(folder, 'record.part'), join(folder, 'record.json'));
  mkdirSync(aside);
  writeFileSync(join(aside, '.gitignore'), '*\n');
  const contents = new Map(substitutes.map(({ path, content }) => [path, content]));
  for (const [index, { path, existed }] of record.entries.entries()) {
    const [content, waiting, before] = [contents.get(path), join(aside, String(index)), statsOf(path)];
    if (content) for (const copy of ['put', 'new']) create(`${waiting}.${copy}`, content);
    if (existed) renameSync(path, waiting);
    if (!content) continue;
    mkdirSync(dirname(path), { recursive: true });
    stampAfter(`${waiting}.new`, before);
    renameSync(`${waiting}.new`, path);
  }
}

const isAtOrUnder = ({ path }: Entry, folder: string): boolean => `${folder}/`.startsWith(`${path}/`);

/** Python leaves its cache in any folder that it has imported from. */
function removeIfEmpty(folder: string): void {
  if (statsOf(folder)?.isDirectory() && readdirSync(folder).every((name) => name === '__pycache__'))
    rmSync(folder, { recursive: true });
}

/** Moves a version of `path` that can't stay in the project to Wilk's own folder, and says where. */
function keepElsewhere(version: string, path: string): string {
  mkdirSync(join(stateFolder(), 'kept'), { recursive: true, mode: 0o700 });
  const kept = join(mkdtempSync(join(stateFolder(), 'kept/')), basename(path));
  cpSync(version, kept, { recursive: true, verbatimSymlinks: true });
  rmSync(version, { recursive: true });
  return `${path} was changed while Wilk had its earlier version in place. The other version is ${kept}.`;
}

/** Undoes one entry, however far it had got, and can itself be cut short at any point. Gives a conflict if it met one. */
function putBack(
  waiting: string,
  { path, existed }: Entry,
  afterCrash: boolean,
  isOutput: boolean,
): string | undefined {
  const [real, substitute] = [statsOf(waiting), contentOf(`${waiting}.put`)];
  if (existed ? !real : !substitute) return undefined;
  const [present, bytes] = [statsOf(path), contentOf(path)];
  const isChanged =
    present && !isOutput && ![substitute, contentOf(waiting)].some((known) => known && bytes?.equals(known));
  if (isChanged && afterCrash && !present.isDirectory()) {
    rmSync(`${waiting}.put`, { force: true });
    return real && keepElsewhere(waiting, path);
  }
  const conflict = isChanged ? keepElsewhere(path, path) : undefined;
  if (!real || real.isDirectory()) rmSync(path, { force: true });
  if (real) {
    mkdirSync(dirname(path), { recursive: true });
    stampAfter(waiting, present);
    renameSync(waiting, path);
  }
  // Once a link is back above it, `path` leads to a file of the user's, which a second pass must leave alone.
  rmSync(`${waiting}.put`, { force: true });
  return conflict;
}

/**
 * Gives a sentence for each file that was changed while its substitute was in place. Both versions are then kept. After
 * a crash that change may be the user's, so it is the one that stays in place.
 */
export function swapBack(folder: string, { afterCrash = false, isOutput }: SwapBack = {}): string[] {
  const file = join(folder, 'record.json');
  const { aside, entries, madeFolders }: SwapRecord = existsSync(file)
    ? (JSON.parse(readFileSync(file, 'utf8')) as SwapRecord)
    : { aside: folder, entries: [], madeFolders: [] };
  const conflicts = [...entries.entries()].reverse().flatMap(([index, entry]) => {
    const waiting = join(aside, String(index));
    const inItsPlace = statsOf(waiting) ? madeFolders.filter((made) => isAtOrUnder(entry, made)) : [];
    inItsPlace.toReversed().forEach(removeIfEmpty);
    return putBack(waiting, entry, afterCrash, isOutput?.(entry.path) ?? false) ?? [];
  });
  for (const made of madeFolders.toReversed())
    if (!entries.some((entry) => isAtOrUnder(entry, made))) removeIfEmpty(made);
  for (const own of [aside, folder]) rmSync(own, { recursive: true, force: true });
  return conflicts;
}

/** Each is the name of a folder, `<session>.<pid>.<node>`. */
const openSwaps = (): string[] => (existsSync(swapsFolder()) ? readdirSync(swapsFolder()) : []);

function recoverSwap(name: string): string[] {
  const folder = join(swapsFolder(), name);
  try {
    return swapBack(folder, { afterCrash: true });
  } catch (error) {
    return [`Some files that Wilk had moved aside are not back yet (${messageOf(error)}). See ${folder}.`];
  }
}

/** For an engine that takes a session over from a dead one. */
export const recoverSwapsOf = (session: string): string[] =>
  openSwaps().flatMap((name) => (name.startsWith(`${session}.`) ? recoverSwap(name) : []));

/** Finishes the swaps of all engines that died. */
export async function recoverSwaps(pidOf: (session: string) => Promise<number | undefined>): Promise<string[]> {
  const told: string[] = [];
  for (const name of openSwaps()) {
    const [session = '', pid] = name.split('.');
    if (String(await pidOf(session)) !== pid) told.push(...recoverSwap(name));
  }
  return told;
}
