import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../files/replace.ts';
import { parseJson } from '../text/json.ts';
import { INSTALLED } from './provision.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { type GitOptions, type Repository } from './repository.ts';
import { splitAtNul } from './run.ts';

/** Kept beside the worktree, so that the next launch can find what a killed one left. */
interface WorktreeRecord {
  /** Its own folder inside the user's git directory. */
  admin: string;
  /** The commit that its files began as. */
  base: string;
  /** A commit of its work, while the files hold something else. */
  stashed?: string;
  /** Whose work it holds. */
  owner?: string;
  /** Its set-up has finished. */
  isReady?: boolean;
}

/** Never committed, even in a project that doesn't ignore them. */
const NEVER_COMMITTED = [...INSTALLED, '.wilk-aside/'];

/** Git reads its list of worktrees while it adds to it, so only one is added at a time. */
const adding = new Semaphore(1);

/**
 * A git worktree on a detached `HEAD`, so that the user can check the branch out or merge it at any time. Commands in it
 * can rewrite its `.git` file and its index, so Wilk names the git directory itself, and keeps an index of its own.
 */
export class Worktree {
  readonly path: string;

  private constructor(
    private readonly repository: Repository,
    /** Holds the worktree, and what Wilk keeps about it. */
    readonly folder: string,
    public record: WorktreeRecord,
  ) {
    this.path = join(folder, repository.top.split('/').at(-1) || 'project');
  }

  /** The one that an earlier launch left in `folder`. */
  static find(repository: Repository, folder: string): Worktree | undefined {
    const file = join(folder, 'worktree.json');
    const record = existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as WorktreeRecord | undefined) : undefined;
    return record && new Worktree(repository, folder, record);
  }

  static async create(repository: Repository, folder: string, base: string): Promise<Worktree> {
    const worktree = new Worktree(repository, folder, { admin: '', base });
    await rm(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // --force takes over the entry of one that was deleted by hand.
    await adding.run(() => repository.git(['worktree', 'add', '--quiet', '--force', '--detach', worktree.path, base]));
    const [admin, excludes] = await Promise.all([
      repository.git(['rev-parse', '--absolute-git-dir'], { cwd: worktree.path }),
      repository.personalExcludes(),
    ]);
    writeFileSync(join(folder, 'excludes'), [excludes, ...NEVER_COMMITTED, ''].join('\n'));
    worktree.note({ admin });
    await worktree.git(['read-tree', '--reset', '-u', base]);
    return worktree;
  }

  get base(): string {
    return this.record.base;
  }

  /** False once somebody has deleted it. */
  get exists(): boolean {
    return existsSync(this.path) && existsSync(join(this.folder, 'worktree.json'));
  }

  requireExisting(): void {
    if (!this.exists)
      throw new Error(
        `The worktree ${this.path} has been deleted. What has landed is safe: run the same command again.`,
      );
  }

  note(changed: Partial<WorktreeRecord>): void {
    this.record = { ...this.record, ...changed };
    replaceFile(join(this.folder, 'worktree.json'), JSON.stringify(this.record));
  }

  /** Keeps the files that git doesn't know yet, such as what a set-up wrote, out of every commit. */
  async ignoreUntracked(): Promise<void> {
    const paths = splitAtNul(await this.git(['ls-files', '-z', '--others', '--exclude-standard']));
    writeFileSync(
      join(this.folder, 'excludes'),
      paths.map((path) => `/${path.replace(/[*?[\\ ]/g, '\\$&')}\n`).join(''),
      { flag: 'a' },
    );
  }

  /** The tree of its files as they are now, without the ignored ones. */
  async capture(): Promise<string> {
    await this.stage();
    return this.git(['write-tree']);
  }

  /** A commit of its files as they are now, on no branch. */
  async snapshot(): Promise<string> {
    return this.repository.commit(await this.capture(), [this.base], 'Work in progress');
  }

  /** Commits its work aside, where a kill can't lose it. Gives that commit, or nothing if there is no work. */
  async stash(): Promise<string | undefined> {
    const [tree, baseTree] = await Promise.all([this.capture(), this.repository.resolve(`${this.base}^{tree}`)]);
    if (tree === baseTree) return undefined;
    this.note({ stashed: await this.repository.commit(tree, [this.base], 'Work in progress') });
    return this.record.stashed;
  }

  /** Gives it the files of a commit, and drops all other work. Ignored files stay. `isStaged` holds just after a stash. */
  async moveTo(commit: string, isStaged = false): Promise<void> {
    if (!isStaged) await this.stage();
    await this.git(['read-tree', '--reset', '-u', commit]);
    await this.adopt(commit);
  }

  /** Makes `commit` its base, leaving the files alone. What git shows inside the worktree follows. */
  async adopt(commit: string): Promise<void> {
    this.note({ base: commit });
    const { admin } = this.record;
    // The user may have pruned its entry, which costs only the git commands of whoever works in it.
    if (!existsSync(admin)) return;
    copyFileSync(join(this.folder, 'index'), join(admin, 'index'));
    await this.repository.git([`--git-dir=${admin}`, 'update-ref', '--no-deref', 'HEAD', commit]).catch(() => {});
  }

  /** Makes the change from one commit to another in its files, which must be its base's. Gives the paths in conflict. */
  async apply(from: string, to: string): Promise<string[]> {
    const labels = { [`GITHEAD_${this.base}`]: 'the branch', [`GITHEAD_${to}`]: 'this step' };
    await this.git(['merge-recursive', from, '--', this.base, to], { env: labels, mayBeNo: true });
    const unmerged = splitAtNul(await this.git(['ls-files', '-z', '--unmerged']));
    return [...new Set(unmerged.map((line) => line.slice(line.indexOf('\t') + 1)))];
  }

  /** Puts one file back as its base has it. */
  async restore(path: string): Promise<void> {
    await this.git(['--literal-pathspecs', 'restore', `--source=${this.base}`, '--staged', '--worktree', '--', path]);
  }

  /** Repositories inside it that hold something. No commit of the outer one keeps their files. */
  async nestedWithWork(): Promise<string[]> {
    const links = splitAtNul(await this.git(['ls-files', '-z', '--stage'])).filter((line) => line.startsWith('160000'));
    const filled = links
      .map((line) => line.slice(line.indexOf('\t') + 1))
      .filter((path) => existsSync(join(this.path, path)) && readdirSync(join(this.path, path)).length);
    if (!filled.length) return [];
    return splitAtNul(
      await this.git([
        '--literal-pathspecs',
        'diff-index',
        '-z',
        '--name-only',
        '--ignore-submodules=none',
        this.base,
        '--',
        ...filled,
      ]),
    );
  }

  async remove(): Promise<void> {
    // The record goes first, so that a half-deleted worktree is never taken for work.
    rmSync(join(this.folder, 'worktree.json'), { force: true });
    if (this.record.admin) await rm(this.record.admin, { recursive: true, force: true });
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private async stage(): Promise<void> {
    this.requireExisting();
    // Only a git that was killed with its engine can have left this.
    rmSync(join(this.folder, 'index.lock'), { force: true });
    await this.git(['add', '--all']);
  }

  private git(args: string[], options: GitOptions = {}): Promise<string> {
    const own = [
      '-c',
      `core.excludesFile=${join(this.folder, 'excludes')}`,
      `--git-dir=${this.repository.gitFolder}`,
      `--work-tree=${this.path}`,
    ];
    return this.repository.git([...own, ...args], {
      ...options,
      cwd: this.path,
      env: { ...options.env, GIT_INDEX_FILE: join(this.folder, 'index') },
    });
  }
}
