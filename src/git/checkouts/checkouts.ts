// What all of Wilk's checkouts of one repository share, and the pool of clean ones.
import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { requireSandbox } from '../../exec/sandbox/programs.ts';
import type { SandboxSettings } from '../../exec/sandbox/settings.ts';
import { Semaphore } from '../../exec/semaphore.ts';
import { holdsHome, isWithin, foldersAbove } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { UsageError } from '../../text/errors.ts';
import type { Repository } from '../repository.ts';
import { ObjectStore } from '../store.ts';
import { CleanCheckout } from './clean-checkout.ts';
import { gitFolderFor, packedRefsOf, type GitFolder } from './git-folder.ts';
import { isVirtualEnvironment } from './installed.ts';
import { Packages, type Furnishing } from './packages.ts';
import { namesCheckout, wayBack } from './ways-back.ts';
import { Worktree } from './worktree.ts';
import { areApart, type Tree } from '../objects.ts';

/** Below the ports that Linux hands out by itself, with room for the most jobs. */
const PORTS = { first: 20_000, starts: 1100, apart: 10 };

export interface CheckoutOptions {
  /** Wilk's own. Whoever opens it must have it to themselves. */
  folder: string;
  isConfined: boolean;
  /** As they are now. */
  settings: () => SandboxSettings;
  /** The command `worktree.setup`. */
  setup?: string;
  /** A commit that is the user's own work, on which the set-up may run outside the sandbox. */
  usersCommit?: string;
  /** Those that will be run. */
  commands?: readonly string[];
  /** How many clean checkouts there may be, and so how many checks run at once. */
  jobs?: number;
}

export function canMount(env: Record<string, string>): boolean {
  try {
    return Boolean(requireSandbox(env));
  } catch {
    return false;
  }
}

/** Unconfined, a checkout is mounted only if something leads back to the user's, since `sudo` fails in the mount. */
async function needsMount(repository: Repository, packages: Packages, options: CheckoutOptions): Promise<boolean> {
  const { settings, setup, commands = [] } = options;
  const findWay = (): Promise<string | undefined> => wayBack(repository, [...packages.user.keys()], commands);
  const [way, mayLeadBack] = await Promise.all([findWay(), namesCheckout(repository)]);
  if (!way && !mayLeadBack) return false;
  if (canMount(settings().env)) return true;
  // A set-up can make an environment of the checkout's own.
  for (const path of setup ? packages.user.keys() : [])
    if (isVirtualEnvironment(repository.top, path)) packages.user.delete(path);
  const left = way && (await findWay());
  if (!left) return false;
  const other = left.startsWith('the virtual')
    ? ', or set worktree.setup to a command that makes one, such as "uv sync"'
    : '';
  throw new UsageError(
    `A check would see your checkout and not the commit, through ${left}. Install bubblewrap (Linux), so that Wilk can mount each commit at your checkout's path${other}.`,
  );
}

/** A target folder outside the project, which the environment or one of Cargo's settings files names. */
function sharedCargoTargetOf({ top, env }: Repository): string | undefined {
  const homes = [
    ...[top, ...foldersAbove(top)].map((folder) => join(folder, '.cargo')),
    env.CARGO_HOME ?? join(env.HOME ?? '/', '.cargo'),
  ];
  const configured = homes
    .flatMap((home) => ['config.toml', 'config'].map((name) => join(home, name)))
    .filter(existsSync)
    .flatMap((file) => {
      const named = /^\s*(?:build\.)?target-dir\s*=\s*["'](.+?)["']/m.exec(readFileSync(file, 'utf8'))?.[1];
      return named ? resolve(file, '../..', named) : [];
    });
  const target = env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR || configured[0];
  return target && !isWithin(top, resolve(top, target)) ? resolve(top, target) : undefined;
}

export class Checkouts {
  readonly firstPort = PORTS.first + PORTS.apart * Math.floor(Math.random() * PORTS.starts);
  readonly sharedCargoTarget?: string;
  /** The repository is the home folder or above it, which no mount may cover. */
  readonly holdsHome: boolean;
  /** Whether commands see a checkout at the path of the user's own. */
  isMounted = false;
  /** A command that each check has to follow, in a project that has no set-up. It is asked for once in a launch. */
  build?: string;
  isBuildApproved = false;
  private readonly clean: CleanCheckout[] = [];
  private readonly inUse = new Set<CleanCheckout>();
  private readonly places: Semaphore;
  private scratch?: Worktree;
  private readonly scratchLock = new Semaphore(1);
  private readonly throwaways = new Set<number>();
  private cargo?: Promise<boolean>;

  private constructor(
    readonly repository: Repository,
    readonly options: CheckoutOptions,
    readonly store: ObjectStore,
    readonly packages: Packages,
    readonly gitFolder: GitFolder,
  ) {
    this.sharedCargoTarget = sharedCargoTargetOf(repository);
    this.holdsHome = holdsHome(repository.top);
    this.places = new Semaphore(options.jobs ?? 1);
  }

  /** Throws a `UsageError` where a check could not be made to see the commit. */
  static async open(repository: Repository, options: CheckoutOptions): Promise<Checkouts> {
    const { folder, setup, isConfined } = options;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const store = await ObjectStore.open(repository, folder);
    await removeAll(join(folder, 'packages'));
    const [packages, gitFolder] = await Promise.all([
      Packages.find(repository, store, join(folder, 'packages'), setup),
      gitFolderFor(repository, store),
    ]);
    const checkouts = new Checkouts(repository, options, store, packages, gitFolder);
    checkouts.isMounted = !checkouts.holdsHome && (isConfined || (await needsMount(repository, packages, options)));
    return checkouts;
  }

  usesCargo(): Promise<boolean> {
    this.cargo ??= this.repository.git(['ls-files', '--', 'Cargo.toml', '*/Cargo.toml']).then((found) => found !== '');
    return this.cargo.then((has) => has || this.clean.some(({ root }) => existsSync(join(root, 'Cargo.toml'))));
  }

  /** After the user's branches have changed, so that the next checkout's git has them. */
  async refreshRefs(): Promise<void> {
    this.gitFolder['packed-refs'] = await packedRefsOf(this.repository);
  }

  /** The same for one branch that Wilk has moved. */
  noteBranch(name: string, commit: string): void {
    this.gitFolder[`refs/heads/${name}`] = `${commit}\n`;
  }

  /** Runs `work` in a worktree that has the files of a commit, and no packages. */
  withScratch<Value>(commit: string, work: (scratch: Worktree) => Promise<Value>): Promise<Value> {
    return this.scratchLock.run(async () => {
      this.scratch ??= await Worktree.create(this, join(this.options.folder, 'scratch'), 0, commit);
      await this.scratch.reset(commit);
      return work(this.scratch);
    });
  }

  /** Runs `work` in a new worktree that has the files and packages of a commit, and then removes that. */
  async withThrowaway<Value>(
    commit: string,
    run: Furnishing['run'],
    work: (worktree: Worktree) => Promise<Value>,
  ): Promise<Value> {
    const { throwaways, options } = this;
    // After the numbers of the worktrees and the clean checkouts.
    let number = 2 * (options.jobs ?? 1) + 1;
    while (throwaways.has(number)) number++;
    throwaways.add(number);
    let worktree: Worktree | undefined;
    try {
      worktree = await Worktree.create(this, join(options.folder, `throwaway-${number}`), number, commit);
      await worktree.setUp(run, { isUsersCommit: false });
      return await work(worktree);
    } finally {
      await worktree?.remove();
      throwaways.delete(number);
    }
  }

  /** Makes the change from `from` to `to` on the tree `onto`. Undefined if they conflict. */
  async merge(from: string, to: Tree, onto: Tree): Promise<Tree | undefined> {
    const { store } = this;
    const [own, theirs] = await Promise.all([store.diff(from, to), store.diff(from, onto)]);
    if (!theirs.length) return to;
    if (areApart(own, theirs))
      return store.edit(
        onto,
        own.map(({ path, after }) => [path, after]),
      );
    const [ours, work] = await Promise.all([store.commit(onto, from), store.commit(to, from)]);
    return this.withScratch(ours, async (scratch) =>
      (await scratch.apply(from, work)).length ? undefined : scratch.mergedTree(),
    );
  }

  /** Runs `work` with a clean checkout to itself, which it has to prepare. */
  withClean<Value>(work: (checkout: CleanCheckout) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return this.places.run(async () => {
      const { clean, inUse, options } = this;
      const count = clean.length + 1;
      // Their numbers, and so their ports, come after those of the worktrees, whose servers may be running.
      const made = (): CleanCheckout =>
        new CleanCheckout(this, join(options.folder, `clean-${count}`), (options.jobs ?? 1) + count);
      const checkout = clean.find((each) => !inUse.has(each)) ?? made();
      if (!clean.includes(checkout)) clean.push(checkout);
      inUse.add(checkout);
      try {
        return await work(checkout);
      } finally {
        inUse.delete(checkout);
      }
    }, signal);
  }

  /** Ends the clean checkouts' sandboxes. Unless `keepsFiles`, removes them too, and any that a kill left. */
  async close({ keepsFiles = false } = {}): Promise<void> {
    const { folder } = this.options;
    await Promise.all(this.clean.splice(0).map((checkout) => checkout.close()));
    await this.scratch?.close();
    const own = existsSync(folder) ? readdirSync(folder) : [];
    const gone = own.filter(
      (name) => /^(?:packages|scratch|throwaway-\d+)$/.test(name) || (!keepsFiles && name.startsWith('clean-')),
    );
    await Promise.all(gone.map((name) => removeAll(join(folder, name))));
  }
}
