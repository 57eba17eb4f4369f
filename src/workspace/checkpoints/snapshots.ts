import { existsSync, writeFileSync, readFileSync, type Stats } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { formatBytes } from '../../text/format.ts';
import { statsOf, holdsHome, isWithin, resolveLinks, stateFolder } from '../../files/paths.ts';
import { Semaphore } from '../../exec/semaphore.ts';
import { LARGEST_FILE } from '../text-file.ts';
import { ALWAYS_IGNORED } from '../../git/checkouts/installed.ts';
import { git } from './git.ts';
import { splitAtNul } from '../../text/fields.ts';
import { blobId, type Store } from './store.ts';
import { foldersUpToRepository } from '../../config/paths.ts';

/** The rules of an ignore file above the project, as they read from inside it. */
function rulesFrom(file: string, below: string): string[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split(/\r?\n/) : [];
  return lines.flatMap((line) => {
    const [, sign, pattern = ''] = /^\ufeff?(!?)(.*)$/.exec(line) ?? [];
    if (!below || pattern.startsWith('**/') || !pattern.trimEnd().slice(0, -1).includes('/')) return sign + pattern;
    const anchored = pattern.replace(/^\//, '');
    return anchored.startsWith(`${below}/`) ? sign + anchored.slice(below.length) : [];
  });
}

/** Whether the repository around a folder ignores all of it, as `*` does. It then says nothing about the files in it. */
async function isDisowned(project: string): Promise<boolean> {
  const probe = ['check-ignore', '--quiet', '--no-index', 'any-file-at-all'];
  return git(project, probe).then(
    () => true,
    () => false,
  );
}

/** What snapshots leave out beyond the project's own `.gitignore` files, which git reads for itself. */
async function excludesFor(project: string): Promise<string> {
  // A repository of dotfiles ignores nearly everything, and says nothing about the projects below it.
  const above = foldersUpToRepository(project).filter((folder) => !holdsHome(folder));
  const folders = above.length > 1 && (await isDisowned(project)) ? [] : above.reverse();
  const inherited = folders.flatMap((folder) =>
    ['.git/info/exclude', ...(folder === project ? [] : ['.gitignore'])].flatMap((name) =>
      rulesFrom(join(folder, name), relative(folder, project)),
    ),
  );
  const state = resolveLinks(stateFolder());
  const own = isWithin(project, state) ? [`/${relative(project, state).replace(/[*?[\\]/g, '\\$&')}/`] : [];
  return [...ALWAYS_IGNORED, ...inherited, ...own, ''].join('\n');
}

const LIMITS = { files: 50_000, bytes: 200_000_000, storeBytes: 1_000_000_000, seconds: 30 };
/** From this many files on they go into one pack, which takes a third of the space. */
const PACKED_FROM = 100;
const REMEDY = 'name its large folders in .gitignore';

export interface Snapshot {
  tree: string;
  /** When it was begun. */
  time: number;
  /** Files, and folders with a closing slash. */
  ignored: Set<string>;
  /** Files too large to copy, each with a stamp that changes when it does. */
  large: Map<string, string>;
  /** Files that only their owner could read when they were last copied. */
  private: ReadonlySet<string>;
  /** Each `.git` in it, of which there is no copy. */
  repositories: ReadonlySet<string>;
}

interface Scan extends Pick<Snapshot, 'ignored' | 'large'> {
  /** How many files differ from the index. */
  changed: number;
}

/** Copies of the whole project. When nothing has changed, one costs a single `git status`. */
export class Snapshots {
  latest?: Snapshot;
  private tree?: string;
  private isPrepared = false;
  private uncountedBytes = Infinity;
  private readonly privateFiles = new Set<string>();
  private readonly repositories = new Set(['.git']);
  private readonly index = new Semaphore(1);

  constructor(
    private readonly store: Store,
    private readonly limits = LIMITS,
  ) {}

  /** Throws the reason if a snapshot can't be taken now. Copies nothing. */
  async check(signal?: AbortSignal): Promise<void> {
    await this.withTimeout((limited) => this.scan(limited), signal);
  }

  take(signal?: AbortSignal): Promise<Snapshot> {
    return this.withTimeout(async (limited) => {
      const time = Date.now();
      const { changed, ignored, large } = await this.scan(limited);
      if (changed) await this.add(changed, [...large.keys()], limited);
      this.tree ??= (await this.store.git(['write-tree', '--missing-ok'], { signal: limited })).toString().trim();
      const repositories = new Set([...this.repositories].filter((path) => statsOf(join(this.store.project, path))));
      return (this.latest = {
        tree: this.tree,
        time,
        ignored,
        large,
        private: new Set(this.privateFiles),
        repositories,
      });
    }, signal);
  }

  private withTimeout<Value>(work: (signal: AbortSignal) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return this.index.run(async () => {
      const controller = new AbortController();
      const follow = (): void => controller.abort(signal?.reason);
      const late = new Error(`copying the project took over ${this.limits.seconds} s (${REMEDY})`);
      const timer = setTimeout(() => controller.abort(late), this.limits.seconds * 1000);
      signal?.addEventListener('abort', follow);
      try {
        return await work(controller.signal);
      } catch (error) {
        throw controller.signal.reason ?? error;
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener('abort', follow);
      }
    }, signal);
  }

  private async prepare(): Promise<void> {
    const { project, folder } = this.store;
    if (holdsHome(project)) throw new Error('Wilk never copies the home folder (start it in a project)');
    await this.store.open();
    writeFileSync(join(folder, 'info/exclude'), await excludesFor(project));
    if (existsSync(join(folder, 'index'))) {
      const paths = splitAtNul(await this.store.git(['ls-files', '-z']));
      for (const path of paths) this.inspect(path);
      this.findRepositoriesAround(paths);
    } else {
      // The user's repository, if there is one, may track files that its own rules ignore.
      const forced = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
      await this.addPlaceholders(await git(project, forced).then(splitAtNul, () => []));
    }
    this.isPrepared = true;
  }

  private inspect(path: string): Stats | undefined {
    const stats = statsOf(join(this.store.project, path));
    if (stats?.isFile() && !(stats.mode & 0o077)) this.privateFiles.add(path);
    else this.privateFiles.delete(path);
    return stats;
  }

  private findRepositoriesAround(paths: string[]): void {
    const folders = new Set(paths.map(dirname));
    for (const folder of folders) {
      folders.add(dirname(folder));
      if (statsOf(join(this.store.project, folder, '.git'))) this.repositories.add(join(folder, '.git'));
    }
  }

  /** Puts paths in the index as empty files, for the next `add` to correct. */
  private async addPlaceholders(paths: string[]): Promise<void> {
    const input = paths.map((path) => `100644 ${blobId(Buffer.alloc(0))}\t${path}\0`).join('');
    this.tree = undefined;
    if (input) await this.store.git(['update-index', '-z', '--replace', '--index-info'], { input });
  }

  private async status(signal: AbortSignal): Promise<string[]> {
    const flags = ['--porcelain', '-z', '-uall', '--ignored=matching', '--no-renames', '--ignore-submodules'];
    const lines = splitAtNul(await this.store.git(['status', ...flags], { signal })).filter((line) => line[1] !== ' ');
    const isFolder = (line: string): boolean =>
      statsOf(join(this.store.project, line.slice(3)))?.isDirectory() ?? false;
    // One that has taken a file's place shows as a change of type.
    const repositories = lines.filter((line) => /^\?\?.*\/$/s.test(line) || (line[1] === 'T' && isFolder(line)));
    this.findRepositoriesAround(lines.filter((line) => !line.startsWith('!!')).map((line) => line.slice(3)));
    if (!repositories.length) return lines;
    // Git enters a nested repository only if the index has a path inside it.
    await this.addPlaceholders(repositories.map((line) => join(line.slice(3), '.wilk-way-in')));
    return this.status(signal);
  }

  private async scan(signal: AbortSignal): Promise<Scan> {
    if (!this.isPrepared) await this.prepare();
    const scan: Scan = { changed: 0, ignored: new Set(), large: new Map() };
    let bytes = 0;
    for (const line of await this.status(signal)) {
      const path = line.slice(3);
      if (line.startsWith('!!')) {
        scan.ignored.add(path);
        continue;
      }
      const { size = 0, mtimeMs } = this.inspect(path) ?? {};
      if (size > LARGEST_FILE) scan.large.set(path, `${size} ${mtimeMs}`);
      else if (++scan.changed > this.limits.files)
        throw new Error(`the project has over ${this.limits.files} files to copy (${REMEDY})`);
      else if ((bytes += size) > this.limits.bytes)
        throw new Error(`the project has over ${formatBytes(this.limits.bytes)} to copy (${REMEDY})`);
    }
    if (bytes) await this.requireRoomFor(bytes);
    return scan;
  }

  /** Counting takes longer as the store grows, so it waits until a hundredth of the limit may have been added. */
  private async requireRoomFor(bytes: number): Promise<void> {
    const { storeBytes } = this.limits;
    if ((this.uncountedBytes += bytes) < storeBytes / 100) return;
    if ((await this.storedBytes()) > storeBytes)
      throw new Error(`this session's checkpoints fill ${formatBytes(storeBytes)} (start a new session)`);
    this.uncountedBytes = 0;
  }

  private async storedBytes(): Promise<number> {
    const counts = (await this.store.git(['count-objects', '-v'])).toString();
    return [...counts.matchAll(/^size.*: (\d+)$/gm)].reduce((sum, [, kibibytes]) => sum + Number(kibibytes) * 1024, 0);
  }

  private async add(count: number, except: string[], signal: AbortSignal): Promise<void> {
    this.tree = undefined;
    const settings = ['core.compression=1', ...(count < PACKED_FROM ? [] : ['core.bigFileThreshold=1'])];
    const add = ['add', '--all', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
    const input = ['.', ...except.map((path) => `:(exclude,literal)${path}`)].join('\0');
    const args = [...settings.flatMap((setting) => ['-c', setting]), ...add];
    await this.store.git(args, { input, signal, mayBeNo: true });
  }
}
