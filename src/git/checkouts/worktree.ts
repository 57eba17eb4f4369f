import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { statsOf, textAt } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { replaceFile } from '../../files/replace.ts';
import { parseJson } from '../../text/json.ts';
import type { Tree } from '../objects.ts';
import { splitAtNul } from '../../text/fields.ts';
import { barredAsHarmful, barredAsSecret, barredByKind, type Barred, type CommitRules } from './barred.ts';
import { Checkout, ruleFor } from './checkout.ts';
import type { Checkouts } from './checkouts.ts';
import { changedSince, stamp } from './copies.ts';
import { isCache, isPackages } from './installed.ts';
import type { Furnishing } from './packages.ts';
import { Staging } from './staging.ts';
import { STATUS, namesOf, readStatus, writtenAt, type Status, type WrittenFile } from './status.ts';

/** Kept beside the worktree, so that the next launch can find what a killed one left. */
interface WorktreeRecord {
  /** The commit that its files began as. */
  base: string;
  /** A commit of its work, while the files hold something else. */
  stashed?: string;
  /** Whose work it holds. */
  owner?: string;
  /** Its set-up has finished. */
  isReady?: boolean;
  /** Its packages are being replaced, so a kill leaves them half there. */
  isFurnishing?: boolean;
  /** Its entry in the user's git directory, if a release that used `git worktree` made it. */
  admin?: string;
}

/** A worktree's files at one moment. */
export interface Work extends Pick<Status, 'unheld' | 'nested'> {
  tree: Tree;
  /** The files that no commit may hold, which are in `unheld` too. Of a changed file, the tree has the version before. */
  barred: Barred[];
}

/** The checkout that a worker writes in. Nothing is proved here but a `run:` step, so its files are left alone. */
export class Worktree extends Checkout {
  /** For reading the `.git` that its commands have. */
  readonly script = this.git.bind(this);
  private readonly staging = new Staging(this.script, this.gitFolder, this.checkouts.store);
  private packagesKey?: string;

  private constructor(
    checkouts: Checkouts,
    folder: string,
    number: number,
    public record: WorktreeRecord,
  ) {
    super(checkouts, folder, number);
  }

  /** The one that an earlier launch left in `folder`. */
  static find(checkouts: Checkouts, folder: string, number: number): Worktree | undefined {
    const file = join(folder, 'worktree.json');
    const record = existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as WorktreeRecord | undefined) : undefined;
    return record && new Worktree(checkouts, folder, number, record);
  }

  /** It has no files until it is set up. */
  static async create(checkouts: Checkouts, folder: string, number: number, base: string): Promise<Worktree> {
    await removeAll(folder);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const worktree = new Worktree(checkouts, folder, number, { base });
    worktree.note({});
    return worktree;
  }

  get base(): string {
    return this.record.base;
  }

  /** False once somebody has deleted it. In the sandbox, where it is a mount, only its contents can go. */
  get exists(): boolean {
    return existsSync(this.top) && existsSync(join(this.folder, 'worktree.json'));
  }

  /** When its present work began. */
  get workStamp(): string {
    return join(this.folder, 'work-stamp');
  }

  /** Whether a command has committed, stashed or switched in it since it last moved. Git logs each of those. */
  get hasMovedRefs(): boolean {
    return existsSync(join(this.top, '.git/logs'));
  }

  note(changed: Partial<WorktreeRecord>): void {
    this.record = { ...this.record, ...changed };
    replaceFile(join(this.folder, 'worktree.json'), JSON.stringify(this.record));
  }

  /** On its base, which is the user's own commit unless said otherwise. Throws a `SetupFailure`. */
  async setUp(run: Furnishing['run'], { isUsersCommit = true } = {}): Promise<void> {
    const { packages, options } = this.checkouts;
    await this.switchTo(this.base, []);
    await this.copyIncluded();
    await packages.furnish(this, this.base, { ...this.furnishing(run), isUntouched: true, isUsersCommit });
    this.packagesKey = await packages.keyOf(this.base);
    if (options.setup) {
      const made = splitAtNul(await this.git('git ls-files -z --others --exclude-standard'));
      writeFileSync(join(this.folder, 'excludes'), made.map((path) => `${ruleFor(path)}\n`).join(''));
      await this.switchTo(this.base, []);
    }
    await stamp(this.workStamp);
    this.note({ isReady: true });
  }

  /**
   * Gives it the files of a commit, and drops all other work. Ignored files stay. Its packages stay too if they are
   * what that commit needs, or what `ownWork`, the tree that it held, needed. Throws a `SetupFailure`.
   */
  async moveTo(commit: string, run: Furnishing['run'], ownWork?: Tree): Promise<void> {
    const { packages } = this.checkouts;
    this.requireExisting();
    const [key, had] = await Promise.all([
      packages.keyOf(commit),
      this.packagesKey ?? packages.keyOf(this.base),
      this.reset(commit),
    ]);
    const hasThem = key === had || (ownWork !== undefined && key === (await packages.keyOf(ownWork)));
    this.packagesKey = key;
    if (hasThem) return;
    this.note({ isFurnishing: true });
    await packages.furnish(this, commit, this.furnishing(run)).finally(() => this.switchTo(commit, []));
    this.note({ isFurnishing: undefined });
  }

  /** Drops its work, and leaves its packages and ignored files as they are. With a commit, that becomes its base. */
  async reset(commit = this.base): Promise<void> {
    await this.switchTo(commit, []);
    this.note({ base: commit });
  }

  /** Puts its files into the store as they are now, but for those that `rules` bar. `forced` are taken even if ignored. */
  async capture({ forced = [], rules }: { forced?: readonly string[]; rules?: CommitRules } = {}): Promise<Work> {
    const { checkouts, base, top } = this;
    const { written, removed, unheld, nested } = await this.status();
    written.push(...forced.map((path) => writtenAt(top, Buffer.from(path), true)).filter(({ file }) => statsOf(file)));
    const barred: Barred[] = [];
    const left = (): WrittenFile[] => {
      const files = new Set(barred.map(({ file }) => file));
      return written.filter(({ file }) => !files.has(file));
    };
    if (rules) {
      barred.push(...(await this.withoutMoved(barredByKind(written, rules), removed)));
      barred.push(...(await barredAsHarmful(checkouts, left(), rules)));
    }
    for (;;) {
      const tree = await this.staging.stage(base, namesOf(top, left()), namesOf(top, removed));
      // Only now, since a server that the worker started may still be writing its log.
      const found = rules ? await barredAsSecret(checkouts, base, left(), rules) : [];
      if (!found.length) return { tree, unheld: [...unheld, ...barred.map(({ path }) => path)], nested, barred };
      barred.push(...found);
    }
  }

  /** For work that git can't take, such as a pipe or a file that can't be read: no commit holds any of it. */
  async asPlainFiles(): Promise<Work> {
    const { top, checkouts } = this;
    await this.git('chmod -R u+rwX . || :');
    const unheld = readdirSync(top).filter((name) => name !== '.git' && !isPackages(top, name));
    return { tree: await checkouts.store.treeOf(this.base), unheld, nested: [], barred: [] };
  }

  /** Makes the change from one commit to another in its files, which must be its base's. Gives the paths in conflict. */
  apply(from: string, to: string): Promise<string[]> {
    return this.staging.merge(this.base, from, to);
  }

  /** What the last `apply` gave, if that had no conflict. */
  mergedTree(): Promise<Tree> {
    return this.staging.mergedTree(this.base);
  }

  /** Shows its commands the user's refs as they now are, and its base as `HEAD`. */
  async refreshGit(): Promise<void> {
    await this.showGit(this.base);
  }

  /** The files of installed packages and submodules that have been written since they were put there. */
  async editedPackages(): Promise<string[]> {
    const folders = [...this.copied.keys()].map((path) => join(this.top, path)).filter(existsSync);
    const changed = (await changedSince(this.packagesStamp, folders)).filter((path) => !statsOf(path)?.isDirectory());
    return changed
      .map((path) => relative(this.top, path))
      .filter((path) => !isCache(this.top, path) && !path.includes('/.git/'));
  }

  async emptyFolders(): Promise<string[]> {
    const list = 'git ls-files -z --others --directory --exclude-standard';
    const [all = '', filled = ''] = String(
      await this.git(`${list}; printf '\\0\\0'; ${list} --no-empty-directory`),
    ).split(/\0{2,}/);
    const withFiles = new Set(splitAtNul(filled));
    return splitAtNul(all).filter((path) => !withFiles.has(path) && !isCache(this.top, path));
  }

  override async remove(): Promise<void> {
    // The record goes first, so that a half-deleted worktree is never taken for work.
    rmSync(join(this.folder, 'worktree.json'), { force: true });
    if (this.record.admin) await removeAll(this.record.admin);
    await super.remove();
  }

  /** Also what the set-up wrote, which is never committed. */
  protected override ownRules(): string[] {
    return [...super.ownRules(), textAt(join(this.folder, 'excludes'))];
  }

  private async status(): Promise<Status> {
    const { top, base, checkouts } = this;
    this.requireExisting();
    const hasIndex = existsSync(join(this.gitFolder, 'index'));
    this.writeOwnGit(base);
    const [output, repositories] = await Promise.all([
      this.git(hasIndex ? STATUS : `git read-tree "$1"; ${STATUS}`, [base]),
      this.innerRepositories(base),
    ]);
    const status = readStatus(top, output, checkouts.packages.paths);
    const begun = statsOf(this.workStamp)?.mtimeMs ?? Infinity;
    const edited = checkouts.packages.included.filter((path) => (statsOf(join(top, path))?.ctimeMs ?? 0) > begun);
    return { ...status, unheld: [...status.unheld, ...repositories, ...edited] };
  }

  /** A file that the repository had under another name is not new to it. */
  private async withoutMoved(barred: Barred[], removed: readonly WrittenFile[]): Promise<Barred[]> {
    if (!barred.length || !removed.length) return barred;
    const before = await this.checkouts.store.list(this.base);
    const gone = new Set(removed.map(({ path }) => before.get(path)?.id));
    const ids = String(await this.git('xargs -0 git hash-object --', [], namesOf(this.top, barred))).split('\n');
    return barred.filter((_file, at) => !gone.has(ids[at]));
  }

  private requireExisting(): void {
    if (!this.exists)
      throw new Error(
        `The worktree ${this.top} has been deleted. What has landed is safe: run the same command again.`,
      );
  }

  private furnishing(run: Furnishing['run']): Furnishing {
    return { run, provide: (folders) => this.copyPackages(folders), isUntouched: false };
  }
}
