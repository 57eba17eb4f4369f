import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import type { FileVersion } from '../../protocol/checkpoint-events.ts';
import { LARGEST_FILE } from '../text-file.ts';
import { git } from './git.ts';
import { MODES, Objects, type Entry } from '../../git/objects.ts';
import type { GitOptions } from '../../git/run.ts';

// These outrank the project's .gitattributes, so that every file is kept byte for byte.
const NO_CONVERSION = '* -text -filter -ident -working-tree-encoding\n';
const BLOBS_AT_ONCE = 24;

export function blobId(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

export const entryOf = (version?: FileVersion | null): Entry | null =>
  version ? { mode: MODES[version.kind], id: version.blob } : null;

export const kindOf = (mode: string): FileVersion['kind'] | undefined =>
  (['file', 'executable', 'link'] as const).find((kind) => MODES[kind] === mode);

/** What a path holds now. To git, a folder is nothing. A special or oversized file gets an empty blob id. */
export function versionAt(path: string): FileVersion | undefined {
  const stats = statsOf(path);
  if (!stats || stats.isDirectory()) return undefined;
  if (stats.isSymbolicLink()) return { blob: blobId(readlinkSync(path, 'buffer')), kind: 'link' };
  const blob = stats.isFile() && stats.size <= LARGEST_FILE ? blobId(readFileSync(path)) : '';
  return { blob, kind: stats.mode & 0o100 ? 'executable' : 'file', isPrivate: !(stats.mode & 0o077) || undefined };
}

/** A git directory of Wilk's own, whose work tree is the project. It has blobs, trees and an index, and no commits. */
export class Store {
  readonly objects = new Objects((args, options) => this.git(args, options));
  private made?: Promise<void>;

  constructor(
    readonly project: string,
    readonly folder: string,
  ) {}

  async git(args: string[], run?: GitOptions): Promise<Buffer> {
    await this.open();
    // fast-import stores what it has made by starting a second git, and reads none of the project's files.
    const programs = args[0] === 'fast-import' ? [] : [`--exec-path=${this.folder}/programs`];
    return git(this.project, [`--git-dir=${this.folder}`, `--work-tree=${this.project}`, ...programs, ...args], run);
  }

  open(): Promise<void> {
    this.made ??= this.make().catch((error: unknown) => {
      this.made = undefined;
      throw error;
    });
    return this.made;
  }

  /** Keeps a copy of one file, wherever it is and whatever git ignores. */
  async keep(path: string): Promise<FileVersion | undefined> {
    const version = versionAt(path);
    if (!version) return undefined;
    const [source, input] = version.kind === 'link' ? [['--stdin'], readlinkSync(path)] : [['--', path]];
    const blob = await this.git(['hash-object', '-w', '--no-filters', ...source], { input });
    return { ...version, blob: blob.toString().trim() };
  }

  /** Those of `blobs` that the store doesn't hold. */
  async missing(blobs: string[]): Promise<Set<string>> {
    const input = blobs.map((blob) => `${blob}\n`).join('');
    const listing = await this.git(['cat-file', '--batch-check'], { input });
    return new Set(listing.toString().match(/^\w+(?= missing$)/gm));
  }

  /** Each item with the bytes of its blob, which are undefined if the store has lost them. */
  async *withBytes<Item>(items: Item[], blobOf: (item: Item) => string): AsyncGenerator<[Item, Buffer | undefined]> {
    for (let from = 0; from < items.length; from += BLOBS_AT_ONCE) {
      const some = items.slice(from, from + BLOBS_AT_ONCE);
      const found = await this.objects.read(some.map(blobOf));
      for (const [index, item] of some.entries()) yield [item, found[index]];
    }
  }

  private async make(): Promise<void> {
    await git(this.project, ['init', '--quiet', '--bare', '--template=', this.folder]);
    mkdirSync(join(this.folder, 'info'), { recursive: true });
    writeFileSync(join(this.folder, 'info/attributes'), NO_CONVERSION);
    // `git add` starts a second git in a nested repository, which would run the filters that a worker has set there.
    mkdirSync(join(this.folder, 'programs'), { recursive: true });
    writeFileSync(join(this.folder, 'programs/git'), '#!/bin/sh\n', { mode: 0o755 });
    // A session has one engine, so a lock can only be left from one that was killed.
    rmSync(join(this.folder, 'index.lock'), { force: true });
  }
}
