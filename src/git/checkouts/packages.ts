// Which installed packages a commit gets: the user's own, or what the set-up or the usual tool installs from that
// commit's files. They are never taken from a folder that a worker has written in.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { secretsInSettings } from '../../config/env-files.ts';
import { sortLinks } from '../../exec/sandbox/own-links.ts';
import { statsOf } from '../../files/paths.ts';
import { smallText } from '../../files/walk.ts';
import { quoteWord } from '../../text/shell.ts';
import { MODES, type Content, type Tree } from '../objects.ts';
import type { Repository } from '../repository.ts';
import type { ObjectStore } from '../store.ts';
import type { Checkout } from './checkout.ts';
import { changedSince, copyAll, staysInside } from './copies.ts';
import { LIST_UNTRACKED, includedFiles, isCache, isPackages, pathsIn } from './installed.ts';
import { dependenciesIn, inFolder, installsFor, isManifest, type ChangedManifest } from './installers.ts';
import { copyOfSubmodule, submodulesAmong } from './submodules.ts';

const INSTALLS = /\b(?:ci|install|sync|i)\b/;

/** Installed packages by their paths in a checkout, each with the folder to take it from. */
type Folders = ReadonlyMap<string, string>;

interface PackageSet {
  folders: Folders;
  /** The commands that made it, if they wrote more than packages, and so have to run for every commit. */
  builders: string[];
}

/** How a commit's dependencies differ from those that the user has installed. */
interface Needs {
  /** The same for commits that need the same packages. */
  key: string;
  manifests: ChangedManifest[];
  submodules: Folders;
  /** Those that it moves to a commit which the user doesn't have. */
  unfetched: string[];
}

export interface Furnishing {
  /** Runs a set-up or an installer in the checkout, and gives its output if it fails. */
  run(checkout: Checkout, command: string, isUnconfined: boolean): Promise<string | undefined>;
  /** Gives the checkout packages that no command is about to change. */
  provide(folders: Folders): Promise<void>;
  /** No worker has written in it, so what is installed there can serve other checkouts. */
  isUntouched: boolean;
  /** It is new, and has the user's own commit. The set-up then always runs, and outside the sandbox. */
  isUsersCommit?: boolean;
}

/** A set-up or an installer failed. */
export class SetupFailure extends Error {
  constructor(
    readonly command: string,
    readonly output: string,
    /** The packages were there already, so it is the commit's own files that don't build. */
    readonly isBuild = false,
  ) {
    super(`$ ${command}\n${output}`);
  }
}

export class Packages {
  /** Why the packages that the user lacks could not be installed. A check may not need them. */
  missing?: SetupFailure;
  /** Where it is set, an install that has failed is not tried again for other commits with the same dependencies. */
  failures?: Map<string, SetupFailure>;
  private readonly sets = new Map<string, PackageSet>();
  private readonly submodules = new Map<string, Promise<string | undefined>>();
  private readonly setupInstalls: boolean;
  private secrets?: string[];

  private constructor(
    private readonly repository: Repository,
    private readonly store: ObjectStore,
    private readonly folder: string,
    private readonly setup: string | undefined,
    readonly user: Map<string, string>,
    readonly included: readonly string[],
    /** The user's commit, with the manifests as they are in the checkout, since those are what was installed. */
    private readonly reference: Tree,
  ) {
    this.setupInstalls = INSTALLS.test(setup ?? '');
  }

  static async find(repository: Repository, store: ObjectStore, folder: string, setup?: string): Promise<Packages> {
    const { top } = repository;
    const [listing, included, uncommitted, head = ''] = await Promise.all([
      repository.run(LIST_UNTRACKED),
      includedFiles(repository),
      repository.uncommitted(),
      repository.resolve('HEAD^{tree}'),
    ]);
    // A copy follows a link, and one that a worker left in the user's folder may lead to what the sandbox hides.
    const isUsers = (path: string): boolean =>
      existsSync(join(top, path)) &&
      !(statsOf(join(top, path))?.isSymbolicLink() && sortLinks(top, [realpathSync(join(top, path))]).workers.length);
    const installed = pathsIn(listing).filter((path) => isPackages(top, path) && isUsers(path));
    const edited = uncommitted.filter(isManifest).map((path): [string, Content] => {
      const file = join(top, path);
      return [path, statsOf(file)?.isFile() ? { mode: MODES.file, bytes: readFileSync(file) } : null];
    });
    const user = new Map(installed.map((path) => [path, realpathSync(join(top, path))]));
    const others = included
      .filter(isUsers)
      .filter((path) => !installed.some((each) => `${path}/`.startsWith(`${each}/`)));
    return new Packages(repository, store, folder, setup, user, others, await store.edit(head, edited));
  }

  /** All that a checkout gets from the user. */
  get paths(): string[] {
    return [...this.user.keys(), ...this.included];
  }

  /** The values in the included files that look like secrets. */
  get includedSecrets(): string[] {
    return (this.secrets ??= this.included.flatMap((path) =>
      secretsInSettings(smallText(join(this.repository.top, path))),
    ));
  }

  /** Equal for two commits or trees that need the same packages. */
  async keyOf(commit: string): Promise<string> {
    return (await this.needsOf(commit)).key;
  }

  /** The files of a commit that declare other dependencies than the user has installed. */
  async changedManifests(commit: string): Promise<string[]> {
    return (await this.needsOf(commit)).manifests.map(({ path }) => path);
  }

  /** Whether the set-up has been run for a checkout at this path. */
  knows({ seenTop }: Checkout): boolean {
    return [...this.sets.keys()].some((key) => key.startsWith(`${seenTop}\n`));
  }

  /** Gives a checkout the packages of its commit, and runs the set-up if that is needed. Throws a `SetupFailure`. */
  async furnish(checkout: Checkout, commit: string, furnishing: Furnishing): Promise<void> {
    const { setup } = this;
    const { isUsersCommit = false, isUntouched } = furnishing;
    const needs = await this.needsOf(commit);
    const key = `${checkout.seenTop}\n${needs.key}`;
    const [known, failed] = [this.sets.get(key), this.failures?.get(key)];
    if (failed) throw failed;
    const start = (known ?? this.sets.get(`${checkout.seenTop}\n`))?.folders ?? this.user;
    const folders = new Map(
      [...start, ...needs.submodules].filter(
        ([path]) => existsSync(join(checkout.top, dirname(path))) || !path.includes('/'),
      ),
    );
    const installs = known || (setup && this.setupInstalls) ? [] : this.installsFor(checkout, needs, folders);
    const commands = known && !isUsersCommit ? known.builders : [...installs, ...(setup ? [setup] : [])];
    if (!commands.length) return furnishing.provide(folders);

    await checkout.copyPackages(folders);
    for (const command of commands) {
      const output = await furnishing.run(checkout, command, isUsersCommit && command === setup);
      if (output === undefined) continue;
      const failure = new SetupFailure(command, output, known !== undefined);
      if (command !== setup && needs.key) this.failures?.set(key, failure);
      if (command === setup || needs.key) throw failure;
      this.missing = failure;
    }
    if (!known && isUntouched)
      this.sets.set(key, await this.save(checkout, commit, folders, setup ? [setup] : commands));
  }

  private installsFor({ top }: Checkout, { manifests, unfetched }: Needs, folders: Folders): string[] {
    // With nothing installed, as in CI, the project's own manifest is installed as if it were new.
    const own = join(this.repository.prefix, 'package.json');
    const isInstalled = [...folders.keys()].some((path) => /(?:^|\/)(?:node_modules|\.pnp\.cjs)$/.test(path));
    const text = !isInstalled && statsOf(join(top, own))?.isFile() ? readFileSync(join(top, own), 'utf8') : '';
    const after = dependenciesIn('package.json', text);
    const wanted = [...manifests, ...(after ? [{ path: own, before: '', after }] : [])];
    return [
      ...unfetched.map((path) => `git submodule update --init --recursive -- ${quoteWord(path)}`),
      ...installsFor({ top, installed: folders }, wanted).map(inFolder),
    ].map((command) =>
      this.repository.prefix ? `cd ${this.repository.prefix.replace(/[^/]+/g, '..')} && ${command}` : command,
    );
  }

  /** Keeps what has just been installed in a checkout. */
  private async save(checkout: Checkout, commit: string, before: Folders, commands: string[]): Promise<PackageSet> {
    const { top } = checkout;
    const written = await checkout.written(commit);
    const filled = submodulesAmong(await this.store.list(this.reference))
      .map(([path]) => path)
      .filter((path) => existsSync(join(top, path, '.git')));
    // A worker's install script may have left a link to what the sandbox hides, which a copy would follow.
    const installed = [...written.filter((path) => isPackages(top, path)), ...filled].filter((path) =>
      staysInside(top, `${path}/file`),
    );
    mkdirSync(this.folder, { recursive: true });
    const saved = mkdtempSync(join(this.folder, 'set-'));
    const folders = new Map<string, string>();
    for (const path of installed) {
      const source = before.get(path);
      const isSame = source !== undefined && !(await changedSince(checkout.packagesStamp, [join(top, path)])).length;
      if (!isSame) await copyAll(join(top, path), join(saved, path));
      folders.set(path, isSame ? source : join(saved, path));
    }
    await checkout.notePackages(folders);
    const isIncluded = (path: string): boolean => this.included.some((each) => `${each}/`.startsWith(`${path}/`));
    const isOutput = (path: string): boolean =>
      !folders.has(path) && !isCache(top, path) && !isManifest(path) && !isIncluded(path);
    return {
      folders,
      builders: written.some(isOutput) || existsSync(join(top, 'target/CACHEDIR.TAG')) ? commands : [],
    };
  }

  private async needsOf(commit: string): Promise<Needs> {
    const { store, reference, repository } = this;
    const changes = await store.diff(reference, commit);
    const changed = changes.filter(({ path }) => isManifest(path));
    const texts = await store.texts(changed.flatMap(({ before, after }) => [before?.id, after?.id]));
    const manifests = changed
      .map(({ path }, at) => ({
        path,
        before: dependenciesIn(path, texts[2 * at] ?? ''),
        after: dependenciesIn(path, texts[2 * at + 1] ?? ''),
      }))
      .filter(({ before, after }) => before !== after);

    const isLink = (entry: { mode: string } | null): boolean => entry?.mode === MODES.submodule;
    const moved = changes.filter(({ before, after }) => isLink(before) || isLink(after));
    const hasSubmodules = moved.length > 0 || existsSync(join(repository.top, '.gitmodules'));
    const [submodules, unfetched] = [new Map<string, string>(), [] as string[]];
    for (const [path, id] of hasSubmodules ? submodulesAmong(await store.list(commit)) : []) {
      if (!this.submodules.has(id))
        this.submodules.set(id, copyOfSubmodule(repository, path, id, join(this.folder, 'submodules')));
      const source = await this.submodules.get(id);
      if (source) submodules.set(path, source);
      else if (moved.some((change) => change.path === path)) unfetched.push(path);
    }
    const differences = [
      ...manifests.map(({ path, after }) => [path, after]),
      ...moved.map(({ path, after }) => [path, after?.id]),
    ];
    return { key: differences.length ? JSON.stringify(differences) : '', manifests, submodules, unfetched };
  }
}
