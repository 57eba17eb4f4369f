// Where checks run: a commit's files, the packages that it declares, the user's included files, and then the set-up.
// No worker writes here, and of what an earlier check wrote only compilers' caches stay.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { CARGO_RULES, dropCargoOutputs } from './cargo.ts';
import { Checkout, ruleFor } from './checkout.ts';
import { staysInside } from './copies.ts';
import type { Furnishing } from './packages.ts';
import type { Tree } from '../objects.ts';

export class CleanCheckout extends Checkout {
  /** The folders of the overlays that show installed packages, by their sources. */
  private readonly overlays = new Map<string, string>();
  private overlayCount = 0;
  private overlaidIn?: Sandbox;

  /** The tree that it has, if no command has written since that was prepared. */
  private untouched?: Tree;

  /** Gives it the files of a tree, as a commit on `parent`. Throws a `SetupFailure`. */
  async prepare(tree: Tree, parent: string, run: Furnishing['run']): Promise<void> {
    const { packages, options, store } = this.checkouts;
    const isPrepared = this.untouched === tree;
    this.untouched = undefined;
    if (isPrepared) return;
    const commit = await store.commit(tree, parent);
    const furnishing: Furnishing = { run, provide: (folders) => this.provide(folders), isUntouched: true };
    const isNew = !existsSync(this.top);
    if (isNew && options.setup && options.usersCommit && !packages.knows(this)) {
      await this.reset(options.usersCommit);
      await packages.furnish(this, options.usersCommit, { ...furnishing, isUsersCommit: true });
    }
    await Promise.all([this.reset(commit), packages.keyOf(tree)]);
    await packages.furnish(this, tree, furnishing);
  }

  /** After a build, which must not make up for a file that the commit lacks or has in an old version. */
  async keepOnlyIgnoredChanges(tree: Tree, parent: string): Promise<void> {
    await this.switchTo(await this.checkouts.store.commit(tree, parent), []);
  }

  /** After a command that only read, so that the next on this tree can start at once. */
  keepPrepared(tree: Tree): void {
    this.untouched = tree;
  }

  private async reset(commit: string): Promise<void> {
    this.mounted = [];
    // Before git starts: for a project under /tmp this removes the folders that a command's mounts hang on.
    const [usesCargo] = await Promise.all([
      this.checkouts.usesCargo(),
      this.openSandbox()?.then((sandbox) => sandbox.forgetOutputs()),
    ]);
    const spared = [...[...this.copied.keys()].map(ruleFor), ...(usesCargo ? CARGO_RULES : [])];
    await Promise.all([
      this.switchTo(commit, ['-x', ...spared.flatMap((rule) => ['-e', rule])]),
      this.innerRepositories(commit).then((paths) => Promise.all(paths.map((path) => removeAll(join(this.top, path))))),
      dropCargoOutputs(this.cargoTarget),
    ]);
    if (usesCargo) await Promise.all((await this.cargoTargets(commit)).map(dropCargoOutputs));
    await this.copyIncluded();
  }

  /** Those that Cargo has made beside the files of this commit. */
  private async cargoTargets(commit: string): Promise<string[]> {
    const folders = await this.checkouts.store.foldersOf(commit);
    const isTarget = (path: string): boolean =>
      statsOf(join(this.top, path))?.isDirectory() === true && !folders.includes(path) && staysInside(this.top, path);
    const targets = ['.', ...folders].map((folder) => join(folder, 'target')).filter(isTarget);
    return targets.map((path) => join(this.top, path));
  }

  /** An overlay costs nothing, however large the packages are. Without a sandbox to mount it in, they are copied. */
  private async provide(folders: ReadonlyMap<string, string>): Promise<void> {
    const sandbox = await this.openSandbox();
    const copies = new Map<string, string>();
    const mounted = [...folders].map(async ([path, source]) => {
      const isMountable =
        sandbox &&
        statsOf(source)?.isDirectory() &&
        staysInside(this.top, path) &&
        !statsOf(join(this.top, path))?.isSymbolicLink();
      const files = isMountable && (await this.overlayOf(sandbox, source));
      if (!files) copies.set(path, source);
      return files ? { source: files, path: join(this.seenTop, path), isWritable: true } : [];
    });
    const binds = (await Promise.all(mounted)).flat();
    await this.copyPackages(copies);
    this.mounted = binds;
  }

  /** One in which no command has changed anything. */
  private async overlayOf(sandbox: Sandbox, source: string): Promise<string | undefined> {
    if (this.overlaidIn !== sandbox) this.overlays.clear();
    this.overlaidIn = sandbox;
    const used = this.overlays.get(source);
    if (used && !readdirSync(join(used, 'changes')).length) return join(used, 'files');
    this.overlays.delete(source);
    if (used) await sandbox.unmountOverlay(used).then(() => removeAll(used));
    const folder = join(this.folder, 'overlays', String(++this.overlayCount));
    await removeAll(folder);
    for (const name of ['files', 'changes', 'work']) mkdirSync(join(folder, name), { recursive: true });
    if (!(await sandbox.overlay(source, folder))) return undefined;
    this.overlays.set(source, folder);
    return join(folder, 'files');
  }
}
