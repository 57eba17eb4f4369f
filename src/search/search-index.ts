import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { IndexFile, type IndexedFile } from './index-file.ts';
import { Pacer } from './pacer.ts';
import { passagesOf } from './passages.ts';
import { rank } from './rank.ts';
import { TermCounter } from './terms.ts';

const LIMITS = { files: 20_000, bytes: 100_000_000, fileBytes: 1_000_000 };

export interface Found {
  path: string;
  first: number;
  last: number;
  score: number;
  text: string;
}

export interface Staleness {
  /** Files that are new or changed, with no passages yet. */
  stale: IndexedFile[];
  /** How many files are beyond the limits on the whole. */
  leftOut: number;
}

/** The passages of a project's text files. Paths are from the project, or absolute. */
export class SearchIndex {
  private constructor(
    private readonly project: string,
    private readonly disk: IndexFile,
    private files: Map<string, IndexedFile>,
    private readonly limits: typeof LIMITS,
  ) {}

  static async open(project: string, limits = LIMITS): Promise<SearchIndex> {
    const disk = new IndexFile(project);
    return new SearchIndex(project, disk, await disk.load(), limits);
  }

  /** Forgets every file that is not among `paths` as it was indexed, and says which must be read. */
  async compareWith(paths: string[], signal: AbortSignal): Promise<Staleness> {
    const pacer = new Pacer(signal);
    const fresh = new Map<string, IndexedFile>();
    const stale: IndexedFile[] = [];
    let [bytes, seen] = [0, 0];
    for (const path of paths) {
      if (fresh.size + stale.length === this.limits.files || bytes > this.limits.bytes) break;
      if (pacer.isDue) await pacer.pause();
      seen++;
      const stats = this.attempt(path, (file) => lstatSync(file));
      if (!stats?.isFile() || stats.size > this.limits.fileBytes) continue;
      const stamp = `${stats.size} ${stats.ctimeMs}`;
      const known = this.files.get(path);
      if (known?.stamp === stamp) fresh.set(path, known);
      else stale.push({ path, stamp, passages: [] });
      bytes += stats.size;
    }
    this.files = fresh;
    return { stale, leftOut: paths.length - seen };
  }

  /** What was done before an interrupt is kept. */
  async add(stale: IndexedFile[], signal: AbortSignal, onProgress: (done: number) => void): Promise<void> {
    const [pacer, counter] = [new Pacer(signal), new TermCounter()];
    const done: IndexedFile[] = [];
    const rest = (): Promise<void> => {
      onProgress(done.length);
      return pacer.pause();
    };
    try {
      for (const file of stale) {
        for (const passage of passagesOf(file.path, this.textOf(file.path), counter)) {
          file.passages.push(passage);
          if (pacer.isDue) await rest();
        }
        this.files.set(file.path, file);
        done.push(file);
        if (pacer.isDue) await rest();
      }
    } finally {
      onProgress(done.length);
      await this.disk.save(done, this.files);
    }
  }

  search(query: string): Found[] {
    return rank([...this.files.values()], query).map(({ path, score, passage: { first, last } }) => {
      const lines = this.textOf(path).split(/\r?\n/, last);
      return { path, first, last, score, text: lines.slice(first - 1).join('\n') };
    });
  }

  /** Empty for a file that is not text. */
  private textOf(path: string): string {
    const bytes = this.attempt(path, (file) => readFileSync(file));
    return bytes && !bytes.includes(0) && isUtf8(bytes) ? new TextDecoder().decode(bytes) : '';
  }

  /** A file may have gone since it was listed, or be closed to this user. */
  private attempt<Value>(path: string, read: (file: string) => Value): Value | undefined {
    try {
      return read(resolve(this.project, path));
    } catch {
      return undefined;
    }
  }
}
