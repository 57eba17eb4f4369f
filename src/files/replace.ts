// The one way to write a user's file: afterwards it is whole, or it is untouched and an error says why.
import fs, { type Stats } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { codeOf } from '../text/errors.ts';
import { resolveLinks } from './paths.ts';
import { removeAbandonedFiles, removeTemporary, temporaryPath } from './temporary.ts';

/** The errors of a folder that takes no new file, and of a file that can be written but not renamed over. */
const CANNOT_RENAME = new Set(['EACCES', 'EPERM', 'EROFS', 'EBUSY', 'EXDEV', 'EINVAL']);

type Chunk = string | Uint8Array;

export interface ReplaceOptions {
  /** For a new file, before the umask. */
  mode?: number;
  /** Sets or clears the executable bits. */
  isExecutable?: boolean;
  /** Replaces whatever has that name, even a symbolic link or a read-only file. */
  force?: boolean;
  /** Called once the file has been replaced, if that split a hard link. */
  warn?: (text: string) => void;
}

/** False if `work` failed in a way that writing in place gets round. */
function isAllowed(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (CANNOT_RENAME.has(codeOf(error) ?? '')) return false;
    throw error;
  }
}

function withExecutable(mode: number, isExecutable: boolean | undefined): number {
  if (isExecutable === undefined || isExecutable === Boolean(mode & 0o100)) return mode;
  return isExecutable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/**
 * Writes only the bytes that differ, into the file itself, and puts the old ones back if that fails. A kill can tear
 * it, so it is for a file that can't be replaced, or a change that is valid wherever it stops, such as a checkbox.
 */
export function overwriteFile(path: string, bytes: Buffer, flags = 0): void {
  const descriptor = fs.openSync(path, fs.constants.O_RDWR | flags);
  try {
    const old = fs.readFileSync(descriptor);
    let [start, end] = [0, Math.min(old.length, bytes.length)];
    while (start < end && old[start] === bytes[start]) start++;
    while (start < end && old[end - 1] === bytes[end - 1]) end--;
    let at = start;
    try {
      // The file grows first, so that a full disk is met before any old byte has changed.
      for (let size = old.length; size < bytes.length;)
        size += fs.writeSync(descriptor, bytes, size, bytes.length - size, size);
      while (at < end) at += fs.writeSync(descriptor, bytes, at, end - at, at);
    } catch (error) {
      fs.ftruncateSync(descriptor, old.length);
      fs.writeSync(descriptor, old, start, at - start, start);
      throw error;
    }
    if (bytes.length < old.length) fs.ftruncateSync(descriptor, bytes.length);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** New content, gathered in a temporary file that then takes the place of the old one. */
class Replacement {
  private readonly target: string;
  private readonly old?: Stats;
  private temporary = '';
  private descriptor = -1;

  constructor(
    private readonly path: string,
    private readonly options: ReplaceOptions,
  ) {
    this.target = options.force ? resolve(path) : resolveLinks(resolve(path));
    const stats = fs.lstatSync(this.target, { throwIfNoEntry: false });
    this.old = stats?.isFile() ? stats : undefined;
  }

  open(): void {
    const { old, target, options } = this;
    // A rename needs only the folder's permission, so the file's own is checked here.
    if (old && !options.force) fs.accessSync(target, fs.constants.W_OK);
    removeAbandonedFiles();
    if (!old) this.openIn(dirname(target), options.mode ?? 0o666);
    else if (!isAllowed(() => this.openIn(dirname(target), 0o600))) this.openIn(tmpdir(), 0o600);
  }

  write(chunk: Chunk): void {
    // Unlike `writeSync`, this carries on after a short write, and so meets the error behind it.
    fs.writeFileSync(this.descriptor, chunk);
  }

  commit(): void {
    const { old, target, options } = this;
    if (!old) return this.rename();
    if (!isAllowed(() => this.rename())) {
      overwriteFile(target, fs.readFileSync(this.temporary), fs.constants.O_NOFOLLOW);
      const mode = withExecutable(old.mode, options.isExecutable);
      if (mode !== old.mode) fs.chmodSync(target, mode);
    } else if (old.nlink > 1) options.warn?.(`${this.path} had other hard links, which keep the old content.`);
  }

  close(): void {
    if (this.descriptor >= 0) fs.closeSync(this.descriptor);
    if (this.temporary) removeTemporary(this.temporary);
  }

  private openIn(folder: string, mode: number): void {
    this.close();
    this.temporary = temporaryPath(folder);
    this.descriptor = fs.openSync(this.temporary, 'wx', mode);
  }

  private rename(): void {
    const { descriptor, old } = this;
    const made = fs.fstatSync(descriptor);
    if (old && (old.uid !== made.uid || old.gid !== made.gid)) fs.fchownSync(descriptor, old.uid, old.gid);
    const mode = withExecutable((old ?? made).mode, this.options.isExecutable);
    if (mode !== made.mode) fs.fchmodSync(descriptor, mode);
    fs.fsyncSync(descriptor);
    fs.renameSync(this.temporary, this.target);
  }
}

/** A device or a pipe, such as /dev/stdout, has no content to lose, and must stay what it is. */
function isStream(path: string, { force }: ReplaceOptions): boolean {
  return !force && fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false;
}

/**
 * Keeps the file's mode and owner, and writes through a symbolic link. Where a rename is impossible or would change
 * the owner, as for a file that is mounted by itself, the file is overwritten in place. Its folder must exist.
 */
export function replaceFile(path: string, content: Chunk, options: ReplaceOptions = {}): void {
  if (isStream(path, options)) return fs.writeFileSync(path, content);
  const replacement = new Replacement(path, options);
  try {
    replacement.open();
    replacement.write(content);
    replacement.commit();
  } finally {
    replacement.close();
  }
}

/** `replaceFile` for content that is too large to hold at once. If `chunks` throws, the file is untouched. */
export async function replaceFileInChunks(
  path: string,
  chunks: Iterable<Chunk> | AsyncIterable<Chunk>,
  options: ReplaceOptions = {},
): Promise<void> {
  if (isStream(path, options)) return fs.promises.writeFile(path, chunks);
  const replacement = new Replacement(path, options);
  try {
    replacement.open();
    for await (const chunk of chunks) replacement.write(chunk);
    replacement.commit();
  } finally {
    replacement.close();
  }
}

/** Makes `path` a symbolic link, with no moment at which nothing is there. */
export function replaceWithLink(path: string, target: Buffer): void {
  const temporary = temporaryPath(dirname(path));
  try {
    fs.symlinkSync(target, temporary);
    fs.renameSync(temporary, path);
  } finally {
    removeTemporary(temporary);
  }
}
