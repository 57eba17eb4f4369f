import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { thisMachine, withMounts, type Bind, type Host, type Place } from '../../exec/host.ts';
import { requireSandbox } from '../../exec/sandbox/programs.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { pathOutside, statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { withoutGitPointers } from '../../exec/environment.ts';
import { GIT_SETTINGS, runGit } from '../run.ts';
import type { Checkouts } from './checkouts.ts';
import { copyAll, restoreCopy, stamp, staysInside } from './copies.ts';
import { writeGitFolder } from './git-folder.ts';
import { ALWAYS_IGNORED, LIST_UNTRACKED, pathsIn } from './installed.ts';

const PORTS_EACH = 10;

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_PARAMETERS: GIT_SETTINGS.map((setting) => `'${setting}'`).join(' '),
  GIT_TERMINAL_PROMPT: '0',
  LC_ALL: 'C',
};

/** Runs a script where a checkout's commands run. */
export type Script = (script: string, args?: readonly string[], input?: Buffer) => Promise<Buffer>;

/** An ignore rule for exactly this path. */
export const ruleFor = (path: string): string => `/${path.replace(/[*?[\\ ]/g, '\\$&')}`;

/**
 * A folder of Wilk's own with the files of a commit, and the host that commands run on there. It has two git
 * directories: the `.git` in it is for those commands, which can do anything to it, and Wilk uses one beside it.
 */
export class Checkout {
  /** On the disk. */
  readonly top: string;
  /** As its commands see it. */
  readonly seenTop: string;
  /** The packages that are mounted, and not copied. */
  protected mounted: Bind[] = [];
  /** The installed packages that were copied in, by path, each with its source. */
  protected copied = new Map<string, string>();
  protected readonly gitFolder: string;
  private sandbox?: Promise<Sandbox>;

  constructor(
    readonly checkouts: Checkouts,
    /** Holds the files, and what Wilk keeps about them. */
    readonly folder: string,
    /** From 1. Checkouts that are in use at the same time have different ones. */
    readonly number: number,
  ) {
    const { top } = checkouts.repository;
    this.top = join(folder, basename(top) || 'project');
    this.seenTop = checkouts.isMounted ? top : this.top;
    this.gitFolder = join(folder, 'git');
  }

  /** The project's folder in it, on the disk. */
  get root(): string {
    return resolve(this.top, this.checkouts.repository.prefix);
  }

  get seenRoot(): string {
    return resolve(this.seenTop, this.checkouts.repository.prefix);
  }

  /** The user's environment, with nothing left in it that leads to their checkout or to another's build. */
  environment(inherited: Record<string, string>): Record<string, string> {
    const { repository, sharedCargoTarget, firstPort, holdsHome } = this.checkouts;
    const moved = (part: string): string =>
      !holdsHome && `${part}/`.startsWith(`${repository.top}/`)
        ? this.seenTop + part.slice(repository.top.length)
        : part;
    const own = Object.entries(withoutGitPointers(inherited)).map(([name, value]): [string, string] => [
      name,
      value.split(':').map(moved).join(':'),
    ]);
    return {
      ...Object.fromEntries(own),
      ...(sharedCargoTarget && { CARGO_TARGET_DIR: this.cargoTarget }),
      WILK_SLOT: String(this.number),
      WILK_PORT: String(firstPort + PORTS_EACH * (this.number - 1)),
    };
  }

  /** `isUnconfined` is for the user's own set-up on their own commit. */
  async host(isUnconfined = false): Promise<Host> {
    const { isMounted, options } = this.checkouts;
    const sandbox = isUnconfined ? undefined : await this.openSandbox();
    if (sandbox) return sandbox.ready();
    return isMounted ? withMounts(requireSandbox(options.settings().env).bwrap, this.place) : thisMachine(this.root);
  }

  /** When the installed packages were last known to be as their sources are. */
  get packagesStamp(): string {
    return join(this.folder, 'packages-stamp');
  }

  /** Gives it copies of these installed packages, by path, and of no others. */
  async copyPackages(folders: ReadonlyMap<string, string>): Promise<void> {
    const { top, copied } = this;
    const dropped = [...copied.keys()].filter((path) => !folders.has(path) && staysInside(top, path));
    await Promise.all(dropped.map((path) => removeAll(join(top, path))));
    this.copied = new Map();
    const wanted = [...folders].filter(([path]) => staysInside(top, path));
    await Promise.all(
      wanted.map(([path, source]) =>
        copied.get(path) === source
          ? restoreCopy(source, join(top, path), this.packagesStamp)
          : copyAll(source, join(top, path)),
      ),
    );
    await this.notePackages(new Map(wanted));
  }

  /** Says that its installed packages are now the same as these. */
  async notePackages(folders: ReadonlyMap<string, string>): Promise<void> {
    this.copied = new Map(folders);
    if (folders.size) await stamp(this.packagesStamp);
  }

  /** The files that differ from its commit's, ignored ones too. A folder that is all untracked is one entry. */
  async written(commit: string): Promise<string[]> {
    const listing = await this.git(`git ${LIST_UNTRACKED.join(' ')} --modified`);
    return [...pathsIn(listing), ...(await this.innerRepositories(commit))];
  }

  async close(): Promise<void> {
    const { sandbox } = this;
    this.sandbox = undefined;
    await (await sandbox?.catch(() => undefined))?.close();
  }

  async remove(): Promise<void> {
    await this.close();
    await removeAll(this.folder);
  }

  protected openSandbox(): Promise<Sandbox> | undefined {
    const { isConfined, settings } = this.checkouts.options;
    if (!isConfined) return undefined;
    const onLost = (): void => void ([this.sandbox, this.mounted] = [undefined, []]);
    this.sandbox ??= import('../../exec/sandbox/sandbox.ts').then(({ Sandbox }) =>
      Sandbox.open({ place: this.place, settings, onLost }),
    );
    return this.sandbox;
  }

  /**
   * Runs a shell script in which `git` is Wilk's own for this checkout. It runs on the host, since git starts the
   * project's filters, and looks into nested repositories with their own settings: a worker may have written either.
   */
  protected async git(script: string, args: readonly string[] = [], input?: Buffer): Promise<Buffer> {
    const { repository, options } = this.checkouts;
    const inherited = withoutGitPointers(options.settings().env);
    const env = {
      ...inherited,
      ...GIT_ENV,
      PATH: pathOutside(repository.top, inherited.PATH) ?? '',
      GIT_DIR: this.gitFolder,
      GIT_WORK_TREE: this.seenTop,
    };
    mkdirSync(this.root, { recursive: true });
    // Only a git that was killed with its engine can have left these.
    for (const lock of ['index.lock', 'HEAD.lock']) rmSync(join(this.gitFolder, lock), { force: true });
    const binds = [{ source: this.gitFolder, path: this.gitFolder, isWritable: true }];
    const launch = (await this.host()).launch(env, { binds, writesSettings: true });
    const shell = ['/bin/sh', '-ec', `cd "$GIT_WORK_TREE"\n${script}`, 'sh', ...args];
    return runGit([...launch.argv, ...shell], { cwd: launch.cwd, env: launch.env, input }).finally(() =>
      launch.release(),
    );
  }

  /** Gives it the files of a commit, and removes all others but those that these flags of `git clean` spare. */
  protected async switchTo(commit: string, cleanFlags: readonly string[]): Promise<void> {
    // Unlike `read-tree`, this looks at the files on several threads.
    const script = 'git checkout -qf --detach "$1"; shift; git clean -ffdq "$@"';
    const args = [commit, ...cleanFlags];
    this.writeOwnGit(commit);
    await Promise.all([
      // A command may have left a read-only folder.
      this.git(script, args).catch(() => this.git(`chmod -R u+rwX . || :; ${script}`, args)),
      removeAll(join(this.top, '.git')),
    ]);
    await this.showGit(commit);
  }

  /** Each `.git` that a command has made in a folder of this commit. Git neither lists those nor cleans them away. */
  protected async innerRepositories(commit: string): Promise<string[]> {
    const paths = (await this.checkouts.store.foldersOf(commit)).map((folder) => `${folder}/.git`);
    return paths.filter((path) => statsOf(join(this.top, path)) && staysInside(this.top, path));
  }

  protected async copyIncluded(): Promise<void> {
    const { repository, packages } = this.checkouts;
    for (const path of packages.included.filter((each) => staysInside(this.top, each)))
      await copyAll(join(repository.top, path), join(this.top, path));
  }

  /** Ignore rules beyond the user's. */
  protected ownRules(): string[] {
    return [...ALWAYS_IGNORED, '.wilk-aside*/', ...this.checkouts.packages.paths.map(ruleFor)];
  }

  /** In place of a target folder that the user shares between checkouts, where Cargo would run another commit's build. */
  protected get cargoTarget(): string {
    return join(this.folder, 'cargo-target');
  }

  protected writeOwnGit(commit: string): void {
    if (!existsSync(this.gitFolder)) writeGitFolder(this.gitFolder, { ...this.checkouts.gitFolder, 'packed-refs': '' });
    for (const [path, text] of Object.entries(this.gitFilesAt(commit))) {
      // A filter may have left a link here, or in its folder's place.
      const folder = dirname(join(this.gitFolder, path));
      if (statsOf(folder)?.isSymbolicLink()) rmSync(folder);
      mkdirSync(folder, { recursive: true });
      rmSync(join(this.gitFolder, path), { force: true });
      writeFileSync(join(this.gitFolder, path), text);
    }
  }

  /** Makes the `.git` that commands see anew. */
  protected async showGit(commit: string): Promise<void> {
    const folder = join(this.top, '.git');
    await removeAll(folder);
    writeGitFolder(folder, { ...this.checkouts.gitFolder, ...this.gitFilesAt(commit) }, join(this.gitFolder, 'index'));
  }

  private gitFilesAt(commit: string): Record<string, string> {
    const rules = [this.checkouts.gitFolder['info/exclude'], ...this.ownRules(), ''];
    return { HEAD: `${commit}\n`, 'info/exclude': rules.join('\n') };
  }

  private get place(): Place {
    const { store, sharedCargoTarget: shared } = this.checkouts;
    const targets = shared === undefined ? [] : [this.cargoTarget, ...(existsSync(shared) ? [shared] : [])];
    if (targets.length) mkdirSync(this.cargoTarget, { recursive: true });
    const binds = (): Bind[] => [
      { source: this.top, path: this.seenTop, isWritable: true },
      ...store.binds,
      ...targets.map((path) => ({ source: this.cargoTarget, path, isWritable: true })),
      ...this.mounted,
    ];
    return {
      cwd: this.seenRoot,
      get binds() {
        return binds();
      },
    };
  }
}
