import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { IndexFile, type IndexedFile } from './index-file.ts';
import { passagesOf, TermCounter } from './passages.ts';
import { rank } from './rank.ts';

const SLICE_MS = 8;
const LIMITS = { files: 20_000, bytes: 100_000_000, fileBytes: 1_000_000 };

export interface Found {
  path: string;
  first: number;
  last: number;
  score: number;
  text: string;
}

/** Lets long work share the engine. Await the result after each item: it yields to other work when a slice is over. */
function timeSlicer(signal: AbortSignal, onYield?: () => void): () => Promise<void> {
  let until = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < until) return;
    onYield?.();
    await nextTurn();
    signal.throwIfAborted();
    until = performance.now() + SLICE_MS;
  };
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

  /** Comes before `compareWith`. It is separate so that it can run while the files are being listed. */
  async forgetChanged(signal: AbortSignal): Promise<void> {
    const yieldIfDue = timeSlicer(signal);
    for (const { path, size, changedAt } of this.files.values()) {
      const stats = this.attempt(path, (file) => lstatSync(file));
      if (stats?.size !== size || stats.ctimeMs !== changedAt) this.files.delete(path);
      await yieldIfDue();
    }
  }

  /** Forgets every file that is not among `paths`, and says which must be read and how many are over the limits. */
  async compareWith(paths: string[], signal: AbortSignal): Promise<{ stale: IndexedFile[]; leftOut: number }> {
    const yieldIfDue = timeSlicer(signal);
    const fresh = new Map<string, IndexedFile>();
    const stale: IndexedFile[] = [];
    let [bytes, seen] = [0, 0];
    for (const path of paths) {
      if (fresh.size + stale.length === this.limits.files || bytes > this.limits.bytes) break;
      seen++;
      const known = this.files.get(path);
      const file = known ?? this.unread(path);
      if (known) fresh.set(path, known);
      else if (file) stale.push(file);
      bytes += file?.size ?? 0;
      await yieldIfDue();
    }
    this.files = fresh;
    return { stale, leftOut: paths.length - seen };
  }

  /** What was done before an interrupt is kept. */
  async add(stale: IndexedFile[], signal: AbortSignal, onProgress: (done: number) => void): Promise<void> {
    const counter = new TermCounter();
    const done: IndexedFile[] = [];
    const yieldIfDue = timeSlicer(signal, () => onProgress(done.length));
    try {
      for (const file of stale) {
        for (const passage of passagesOf(file.path, this.textOf(file.path), counter)) {
          file.passages.push(passage);
          await yieldIfDue();
        }
        this.files.set(file.path, file);
        done.push(file);
        await yieldIfDue();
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

  private unread(path: string): IndexedFile | undefined {
    const stats = this.attempt(path, (file) => lstatSync(file));
    if (!stats?.isFile() || stats.size > this.limits.fileBytes) return undefined;
    return { path, size: stats.size, changedAt: stats.ctimeMs, passages: [] };
  }

  /** Empty for a file that is not text. */
  private textOf(path: string): string {
    const bytes = this.attempt(path, (file) => readFileSync(file));
    return bytes && !bytes.includes(0) && isUtf8(bytes) ? new TextDecoder().decode(bytes) : '';
  }

  /** A file may have gone since it was listed, or be closed to this user. */
  private attempt<Value>(path: string, read: (file: string) => Value): Value | undefined {
    try {
      return read(isAbsolute(path) ? path : `${this.project}/${path}`);
    } catch {
      return undefined;
    }
  }
}
