// Which of a worker's files no commit may hold: secrets, and what would harm the user when they merge.
import { createReadStream, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { SHORTEST_SECRET } from '../../config/secret-variables.ts';
import { plainFilesIn, statsOf } from '../../files/paths.ts';
import { isPrivateEnvFile } from '../../files/sensitive.ts';
import { formatBytes } from '../../text/format.ts';
import type { Checkouts } from './checkouts.ts';
import { pathsIn } from './installed.ts';
import type { WrittenFile } from './status.ts';

export const MOST_BYTES = 50_000_000;
const CHUNK_BYTES = 1 << 20;
const LARGEST_KEY_BYTES = 100_000;

const KEY_STORE = /\.(?:p12|pfx|jks|keystore)$/i;
/** A file that is a key, and no source that mentions one: PEM and its kin, a service account, PuTTY and age. */
const PRIVATE_KEY = [
  /(?:^|\n)-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----\s[^]{40,}\n-----END [A-Z\d ]+-----\s*$/,
  /^\s*\{[^]*"private_?key": ?"-----BEGIN [A-Z ]*PRIVATE KEY-----[^"]{40}/i,
  /^PuTTY-User-Key-File-\d/,
  /^AGE-SECRET-KEY-1\w{40}/m,
];

export interface CommitRules {
  /** The values that no commit may gain, each with what to call it. */
  secrets: ReadonlyMap<string, string>;
  /** Whether the user has asked for this file. That never lets a secret in. */
  allows: (path: string) => boolean;
}

export interface Barred extends WrittenFile {
  /** Such as "is a private key". */
  reason: string;
  /** Whether `allows` could have let it in. */
  mayBeAllowed: boolean;
}

const statsAt = ({ file }: WrittenFile): Stats | undefined => statsOf(file);

function isPrivateKey({ path, file }: WrittenFile, size: number): boolean {
  const text = size <= LARGEST_KEY_BYTES ? readFileSync(file, 'latin1').replace(/^\xef\xbb\xbf/, '') : '';
  return KEY_STORE.test(path) || PRIVATE_KEY.some((shape) => shape.test(text));
}

function isSameFile(written: WrittenFile, other: string): boolean {
  const [own, theirs] = [statsAt(written), statsOf(other)];
  const mayBe = own?.isFile() && theirs?.isFile() && own.size === theirs.size && own.size <= MOST_BYTES;
  return mayBe === true && readFileSync(written.file).equals(readFileSync(other));
}

/** New files that are barred by their kind or their size, whatever the repository holds. */
export function barredByKind(files: readonly WrittenFile[], { allows }: CommitRules): Barred[] {
  return files.flatMap((written) => {
    const stats = written.isNew && !allows(written.path) ? statsAt(written) : undefined;
    if (!stats?.isFile()) return [];
    const reason =
      (stats.size > MOST_BYTES && `is over ${formatBytes(MOST_BYTES)}`) ||
      (isPrivateEnvFile(written.path) && 'is a .env file') ||
      (isPrivateKey(written, stats.size) && 'is a private key');
    return reason ? { ...written, reason, mayBeAllowed: true } : [];
  });
}

/** What a new file at this path would replace in the user's checkout. Git spares an untracked file, but no ignored one. */
function inTheWay(top: string, path: string): string[] {
  const stats = statsOf(join(top, path));
  if (stats) return stats.isDirectory() ? plainFilesIn(join(top, path)).map((inner) => join(path, inner)) : [path];
  for (let above = dirname(path); above !== '.'; above = dirname(above))
    if (statsOf(join(top, above))?.isDirectory() === false) return [above];
  return [];
}

/** New files that a merge would write over ignored files of the user's. */
export async function barredAsHarmful(
  { repository }: Checkouts,
  files: readonly WrittenFile[],
  { allows }: CommitRules,
): Promise<Barred[]> {
  const { top } = repository;
  const clashes = files
    .filter(({ isNew, path }) => isNew && !allows(path))
    .map((written) => ({ written, paths: inTheWay(top, written.path) }))
    .filter(({ written, paths }) => paths.length && !isSameFile(written, join(top, written.path)));
  if (!clashes.length) return [];
  const input = clashes.flatMap(({ paths }) => paths.map((path) => `./${path}\0`)).join('');
  const ignored = new Set(
    pathsIn(await repository.run(['check-ignore', '--no-index', '-z', '--stdin'], { input, mayBeNo: true })),
  );
  return clashes
    .filter(({ paths }) => paths.some((path) => ignored.has(`./${path}`)))
    .map(({ written }) => ({
      ...written,
      reason: "would write over an ignored file of the user's",
      mayBeAllowed: true,
    }));
}

/** Those of these texts that a file's name or its content holds. It is read in pieces, however large it is. */
async function textsIn(written: WrittenFile, texts: readonly string[]): Promise<string[]> {
  const stats = statsAt(written);
  const label = `${written.path}\n${stats?.isSymbolicLink() ? readlinkSync(written.file) : ''}`;
  const found = new Set(texts.filter((text) => label.includes(text)));
  if (!stats?.isFile() || !texts.length) return [...found];
  const overlap = Math.max(...texts.map((text) => Buffer.byteLength(text)));
  let piece = Buffer.alloc(0);
  for await (const chunk of createReadStream(written.file, { highWaterMark: Math.min(stats.size + 1, CHUNK_BYTES) })) {
    piece = Buffer.concat([piece.subarray(-overlap), chunk as Buffer]);
    for (const text of texts) if (piece.includes(text)) found.add(text);
  }
  return [...found];
}

/** Files that hold a secret which `base` and the user's commit don't, and copies of the user's included files. */
export async function barredAsSecret(
  { repository, store, packages, options }: Checkouts,
  base: string,
  files: readonly WrittenFile[],
  { secrets }: CommitRules,
): Promise<Barred[]> {
  const values = [...secrets.keys()].filter((value) => value.length >= SHORTEST_SECRET);
  const included = packages.included.filter(
    (path) => (statsOf(join(repository.top, path))?.size ?? 0) >= SHORTEST_SECRET,
  );
  const commits = [base, options.usersCommit ?? base];
  const held = new Map<string, boolean>();
  const reasonFor = async (written: WrittenFile): Promise<string | undefined> => {
    const original = included.find((path) => isSameFile(written, join(repository.top, path)));
    if (original && written.isNew) return `is a copy of the user's ${original}`;
    for (const value of await textsIn(written, values)) {
      if (!held.has(value)) held.set(value, await store.holds(commits, value));
      if (!held.get(value)) return `holds ${secrets.get(value)}`;
    }
    return undefined;
  };
  const barred: Barred[] = [];
  for (const written of files) {
    const reason = await reasonFor(written);
    if (reason) barred.push({ ...written, reason, mayBeAllowed: false });
  }
  return barred;
}
