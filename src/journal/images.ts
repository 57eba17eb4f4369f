// Images are kept beside the journal, which holds only their names, and are read again for each request.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Image } from '../protocol/messages.ts';
import { messageOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';

/** What the strictest of the large providers takes. */
const MAX_IMAGE_BYTES = 5_000_000;
const MAX_SIDE = 8000;
const MAX_IN_ONE_RESULT = 20;

const SIGNATURES: [Image['type'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];
export const SIGNATURE_BYTES = 12;

/** By content, since servers refuse an image whose stated type is wrong. */
export function imageTypeOf(bytes: Buffer): Image['type'] | undefined {
  const start = bytes.toString('hex', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

export function requireImageSize(name: string, bytes: number): void {
  if (bytes > MAX_IMAGE_BYTES)
    throw new Error(
      `${name} is ${formatBytes(bytes)}, and an image may be ${formatBytes(MAX_IMAGE_BYTES)}. Make a smaller copy.`,
    );
}

async function measure(name: string, bytes: Buffer): Promise<{ width: number; height: number }> {
  const { imageMeta } = await import('image-meta');
  try {
    const { width, height } = imageMeta(bytes);
    if (width && height) return { width, height };
  } catch {
    // Reported below, as a size of nothing is.
  }
  throw new Error(`${name} is a damaged image.`);
}

/** Throws a sentence about `name` if no server would take it. */
export async function storeImage(sessionFolder: string, name: string, bytes: Buffer): Promise<Image> {
  const type = imageTypeOf(bytes);
  if (!type) throw new Error(`${name} is not a PNG, JPEG, GIF or WebP image.`);
  requireImageSize(name, bytes.length);
  const { width, height } = await measure(name, bytes);
  if (Math.max(width, height) > MAX_SIDE)
    throw new Error(
      `${name} is ${width}x${height}, and a side may be ${MAX_SIDE} pixels. Crop it, or make a smaller copy.`,
    );

  const file = `${createHash('sha256').update(bytes).digest('hex').slice(0, 32)}.${basename(type)}`;
  const path = join(sessionFolder, 'images', file);
  mkdirSync(join(sessionFolder, 'images'), { recursive: true, mode: 0o700 });
  // An earlier message may hold the same image, which a write that is cut short must not spoil.
  writeFileSync(`${path}.new`, bytes, { mode: 0o600 });
  renameSync(`${path}.new`, path);
  return { file, type, width, height, bytes: bytes.length };
}

/** For a tool's result, in base64. One that can't be used costs only itself, and leaves a line that says why. */
export async function storeImages(
  sessionFolder: string,
  all: readonly string[],
): Promise<{ stored: Image[]; faults: string[] }> {
  const [stored, faults]: [Image[], string[]] = [[], []];
  for (const [index, base64] of all.slice(0, MAX_IN_ONE_RESULT).entries()) {
    try {
      stored.push(await storeImage(sessionFolder, `Image ${index + 1}`, Buffer.from(base64, 'base64')));
    } catch (error) {
      faults.push(`[Not shown: ${messageOf(error)}]`);
    }
  }
  if (all.length > MAX_IN_ONE_RESULT) faults.push(`[Only the first ${MAX_IN_ONE_RESULT} images are shown.]`);
  return { stored, faults };
}

/** In base64. Undefined if it is gone, as when a journal was copied without its folder. */
export function readImage(sessionFolder: string, { file }: Image): string | undefined {
  try {
    return readFileSync(join(sessionFolder, 'images', basename(file)), 'base64');
  } catch {
    return undefined;
  }
}

export function describeImage({ type, width, height, bytes }: Image): string {
  return `${basename(type).toUpperCase()} image, ${width}x${height}, ${formatBytes(bytes)}`;
}
