import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { stateFolder } from '../files/paths.ts';
import { encodeLine, lineSplitter } from '../protocol/frames.ts';
import type { Passage } from './passages.ts';

/** Raised whenever passages or terms come out differently, so that older indexes are built again. */
const FORMAT = 2;
const KEPT_MS = 30 * 24 * 3600 * 1000;
const FILES_PER_WRITE = 100;

export interface IndexedFile {
  path: string;
  size: number;
  changedAt: number;
  passages: Passage[];
}

const storedTerms = z.string().transform((text) => new Int32Array(new Uint8Array(Buffer.from(text, 'base64')).buffer));
const storedFile = z.object({
  path: z.string(),
  size: z.number(),
  changedAt: z.number(),
  passages: z.array(z.object({ first: z.number(), last: z.number(), terms: storedTerms })),
});

function lineFor(file: IndexedFile): string {
  const passages = file.passages.map((passage) => ({
    ...passage,
    terms: Buffer.from(passage.terms.buffer).toString('base64'),
  }));
  return encodeLine({ ...file, passages });
}

/**
 * A project's index on disk, shared by its sessions: a line for each file, of which the last one counts. It is only
 * a cache, so a line that is torn or lost means no more than that its file is read again.
 */
export class IndexFile {
  private readonly path: string;
  private lines = 0;

  constructor(project: string) {
    const name = createHash('sha256').update(project).digest('hex').slice(0, 16);
    this.path = join(stateFolder(), 'search', `${name}-${FORMAT}.jsonl`);
  }

  async load(): Promise<Map<string, IndexedFile>> {
    const files = new Map<string, IndexedFile>();
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    if (existsSync(this.path)) {
      const take = lineSplitter((line) => {
        this.lines++;
        try {
          const file = storedFile.parse(JSON.parse(line));
          files.set(file.path, file);
        } catch {
          // Its file will be indexed again.
        }
      });
      for await (const chunk of createReadStream(this.path, { encoding: 'utf8', highWaterMark: 256 * 1024 }))
        take(chunk as string);
      await utimes(this.path, new Date(), new Date());
    }
    await this.removeUnused();
    return files;
  }

  /** Adds `changed`, or starts afresh from `all` once most lines are out of date. */
  async save(changed: IndexedFile[], all: Map<string, IndexedFile>): Promise<void> {
    const isStale = this.lines + changed.length > all.size * 2;
    if (isStale) await rm(this.path, { force: true });
    const files = isStale ? [...all.values()] : changed;
    this.lines = (isStale ? 0 : this.lines) + files.length;
    if (files.length) await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    for (let from = 0; from < files.length; from += FILES_PER_WRITE) {
      const lines = files.slice(from, from + FILES_PER_WRITE).map(lineFor);
      await appendFile(this.path, lines.join(''), { mode: 0o600 });
    }
  }

  private async removeUnused(): Promise<void> {
    const paths = (await readdir(dirname(this.path))).map((name) => join(dirname(this.path), name));
    await Promise.allSettled(paths.map(async (path) => (await stat(path)).mtimeMs < Date.now() - KEPT_MS && rm(path)));
  }
}
