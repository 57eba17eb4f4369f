// Copies of the user's files in a checkout. A link would lead a check back to the originals, and let it write to them.
import { execa } from 'execa';
import { cpSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isWithin, resolveLinks, statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { splitAtNul } from '../../text/fields.ts';

/** Past this many changes, copying all again is quicker than mending each. */
const MOST_MENDED = 1000;

/** Whether a path in a checkout really is in it. A commit can make one of its folders a link to anywhere. */
export function staysInside(top: string, path: string): boolean {
  try {
    return isWithin(top, resolveLinks(dirname(join(top, path))));
  } catch {
    return false;
  }
}

export async function copyAll(source: string, target: string, { followsLink = true } = {}): Promise<void> {
  await removeAll(target);
  mkdirSync(dirname(target), { recursive: true });
  if (statsOf(source)?.isFile()) return cpSync(source, target, { preserveTimestamps: true });
  const cloning = process.platform === 'linux' ? ['--reflink=auto'] : [];
  if (existsSync(source) || !followsLink)
    await execa('/bin/cp', ['-a', ...cloning, followsLink ? realpathSync(source) : source, target]);
}

/** Dates a file for `changedSince`. */
export async function stamp(file: string): Promise<void> {
  const dated = (path: string): bigint => {
    writeFileSync(path, ' ');
    return statSync(path, { bigint: true }).mtimeNs;
  };
  const time = dated(file);
  // The clock that dates files ticks only every few milliseconds, and a later write must get a later date.
  while (dated(`${file}.later`) === time) await sleep(1);
}

/** The files and folders at or under these paths that have been written since the stamp. A program can't fake that time. */
export async function changedSince(stampFile: string, paths: readonly string[]): Promise<string[]> {
  if (!paths.length) return [];
  const options = { reject: false, stripFinalNewline: false, maxBuffer: Infinity };
  return splitAtNul((await execa('/usr/bin/find', [...paths, '-cnewer', stampFile, '-print0'], options)).stdout);
}

function mend(source: string, target: string): void {
  const [original, copy] = [statsOf(source), statsOf(target)];
  if (original?.isDirectory() && copy?.isDirectory() && original.mode === copy.mode) {
    for (const name of readdirSync(source))
      if (!statsOf(join(target, name))) mend(join(source, name), join(target, name));
    return;
  }
  rmSync(target, { recursive: true, force: true });
  if (original) cpSync(source, target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}

/** Makes a copy the same as its source again. It was so at the time of the stamp. */
export async function restoreCopy(source: string, target: string, stampFile: string): Promise<void> {
  const changed = statsOf(target)?.isDirectory() ? await changedSince(stampFile, [target]) : undefined;
  if (!changed || changed.length > MOST_MENDED) return copyAll(source, target);
  try {
    for (const path of changed) mend(join(realpathSync(source), relative(target, path)), path);
  } catch {
    // Such as for a folder that was made read-only.
    await copyAll(source, target);
  }
}
