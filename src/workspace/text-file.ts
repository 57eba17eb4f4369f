import { once } from 'node:events';
import { constants, createReadStream, existsSync, readdirSync } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { formatBytes } from '../text/format.ts';
import { didYouMean } from '../text/suggest.ts';
import { requireOpenAt } from '../files/held-folder.ts';
import { fileError } from '../files/errors.ts';
import type { Location } from './location.ts';

/** The most that is held in memory at once, and so the largest file that can be edited or undone. */
export const LARGEST_FILE = 10_000_000;
const PIECE_BYTES = 256 * 1024;

export interface TextReadOptions {
  maxBytes?: number;
  /** For a command's log, which is worth reading whatever bytes it holds. */
  isLenient?: boolean;
  signal?: AbortSignal;
  onProgress?: (bytes: number, size: number) => void;
}

export function requireExisting({ name, real, isOutside }: Location): void {
  if (existsSync(real)) return;
  const neighbours = !isOutside && existsSync(dirname(real)) ? readdirSync(dirname(real)) : [];
  throw new Error(`${name} does not exist.${didYouMean(basename(real), neighbours)}`);
}

async function readableSize(file: Location, maxBytes: number): Promise<number> {
  requireExisting(file);
  const stats = await stat(file.real);
  if (stats.isDirectory()) throw new Error(`${file.name} is a folder. Name a file in it.`);
  if (!stats.isFile()) throw new Error(`${file.name} is a device, pipe or socket, not a file.`);
  if (stats.size <= maxBytes) return stats.size;
  const sizes = `${formatBytes(stats.size)}, and the limit is ${formatBytes(maxBytes)}`;
  throw new Error(`${file.name} is too large: ${sizes}. Use a command such as grep or sed on it.`);
}

/** A file's text exactly, BOM included, a piece at a time. Throws a sentence if it is missing, huge or not text. */
export async function* textPieces(file: Location, reading: TextReadOptions = {}): AsyncGenerator<string> {
  const { maxBytes = LARGEST_FILE, isLenient, signal, onProgress } = reading;
  try {
    const size = await readableSize(file, maxBytes);
    const decoder = new TextDecoder('utf-8', { fatal: !isLenient, ignoreBOM: true });
    const stream = createReadStream(file.real, { highWaterMark: PIECE_BYTES, end: maxBytes, signal });
    const [descriptor] = (await once(stream, 'open')) as [number];
    try {
      requireOpenAt(descriptor, file.real);
    } catch (error) {
      stream.destroy();
      throw error;
    }
    let done = 0;
    for await (const bytes of stream as AsyncIterable<Buffer>) {
      if (!isLenient && bytes.includes(0))
        throw new Error(`${file.name} is binary (or UTF-16), not UTF-8 text: ${formatBytes(size)} with NUL bytes.`);
      yield decoder.decode(bytes, { stream: true });
      done += bytes.length;
      onProgress?.(Math.min(done, size), size);
    }
    yield decoder.decode();
  } catch (error) {
    throw fileError(file.name, error);
  }
}

export async function readTextFile(file: Location, maxBytes?: number): Promise<string> {
  let text = '';
  for await (const piece of textPieces(file, { maxBytes })) text += piece;
  return text;
}

/** Checked before the user is asked. It goes by the mode too, since root may write anything. */
export async function requireWritable({ name, real }: Location): Promise<void> {
  const isWritable = await access(real, constants.W_OK).then(
    async () => ((await stat(real)).mode & 0o222) !== 0,
    () => false,
  );
  if (!isWritable) throw new Error(`${name} is read-only, so it was left as it is.`);
}
