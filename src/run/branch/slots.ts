import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stepsOf } from '../../plan/items.ts';
import type { Session, WorkContext } from '../../runtime/context.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { runCommandNode } from '../../tools/command.ts';
import { copyPaths, dependencyFolders, isManifest, pathsToCopy } from '../../git/provision.ts';
import type { Repository } from '../../git/repository.ts';
import { Worktree } from '../../git/worktree.ts';
import { Semaphore } from '../../exec/semaphore.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { baselineOf } from '../proof/baseline.ts';
import { isCommandStep } from '../prove.ts';
import { planOf } from '../session-plan.ts';

const PORTS_EACH = 10;
/** Below the ports that Linux hands out by itself, with room for the most jobs. */
const PORTS = { first: 20_000, blocks: 1200 };
const OUTPUT_BYTES_SHOWN = 1500;

/** A worktree that steps are worked in, one after another. */
export interface Slot {
  worktree: Worktree;
  workspace: Workspace;
  isTaken: boolean;
  /** The files that a merge left with conflict markers. */
  conflicts: string[];
}

/** Work that is on a branch of its own, since it did not land. */
export interface Kept {
  /** Its step's id. */
  owner?: string;
  branch: string;
  commit: string;
}

interface Owner {
  session: Session;
  repository: Repository;
  name: string;
  folder: string;
  tip: string;
  start: string;
}

/** As `Promise.all`, but fails only once all have ended, so that none is still at work during the clean-up. */
async function allEnded<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** A run of commands alone has no tests to guard, and so needs no snapshots, unless it must tell `turned` by itself. */
async function watchAfresh(context: WorkContext): Promise<void> {
  const { session, workspace } = context;
  const baseline = baselineOf(session);
  const hasOnlyCommands =
    session.state.run.status === 'running' &&
    planOf(session).tasks.every((task) => stepsOf(task).every((step) => isCommandStep(session, step)));
  if (!hasOnlyCommands || session.invocation.unattended || baseline.isWatching(workspace))
    await baseline.restart(context);
}

/** A branch's worktrees. Each is set up once, and none is emptied or removed before its work is committed or kept. */
export class Slots {
  private readonly slots: Slot[] = [];
  private readonly taking = new Semaphore(1);
  private readonly keptBy = new Map<string | undefined, Kept>();
  private readonly firstPort = PORTS.first + PORTS_EACH * Math.floor(Math.random() * PORTS.blocks);

  constructor(private readonly branch: Owner) {}

  of({ workspace }: WorkContext): Slot {
    const slot = this.slots.find((each) => each.workspace === workspace);
    if (!slot) throw new Error(`${workspace.root} is no worktree of ${this.branch.name}.`);
    return slot;
  }

  /** Keeps what a killed launch left in its worktrees. */
  async salvage(): Promise<Kept[]> {
    const kept: Kept[] = [];
    for (const worktree of this.leftOver()) {
      const found = worktree.record.isReady ? await this.keepWork(worktree) : undefined;
      if (found) kept.push(found);
      if (!worktree.exists || !worktree.record.isReady) await worktree.remove();
      else await worktree.moveTo(worktree.base);
    }
    return kept;
  }

  /** Makes sure that there are `count` of them. Throws if a set-up fails. */
  async provide(context: WorkContext, count: number): Promise<void> {
    const numbers = Array.from({ length: count }, (_, index) => index + 1).slice(this.slots.length);
    const { repository, start } = this.branch;
    const worktrees = await allEnded(
      numbers.map(async (number) => {
        const folder = join(this.branch.folder, String(number));
        const left = Worktree.find(repository, folder);
        return left?.exists ? left : Worktree.create(repository, folder, start);
      }),
    );
    const made = worktrees.map((worktree, index) => this.slotOf(worktree, numbers[index] ?? 0));
    this.slots.push(...made);
    await allEnded(made.map((slot) => this.setUp({ ...context, workspace: slot.workspace }, slot)));
  }

  /** Runs `work` in a free one, which has the files of the branch's tip. `owner` is the id of the step that it is for. */
  async using<Context extends WorkContext, Value>(
    context: Context,
    owner: string | undefined,
    work: (inside: Context, slot: Slot) => Promise<Value>,
  ): Promise<Value> {
    // An edit to the plan can make room for more jobs than it had at the start.
    const slot = await this.taking.run(async () => {
      if (this.slots.every(({ isTaken }) => isTaken)) await this.provide(context, this.slots.length + 1);
      return Object.assign(this.slots.find(({ isTaken }) => !isTaken) as Slot, { isTaken: true });
    });
    try {
      slot.worktree.note({ owner });
      const [inside, baseline] = [{ ...context, workspace: slot.workspace }, baselineOf(context.session)];
      if (slot.worktree.base !== this.branch.tip) await this.moveTo(inside, this.branch.tip);
      else if (!baseline.hasSeen(slot.workspace)) await watchAfresh(inside);
      return await work(inside, slot);
    } finally {
      slot.isTaken = false;
    }
  }

  /** Gives the context's worktree the files of a commit, and what that needs installed. Its work must be safe already. */
  async moveTo(context: WorkContext, commit: string, isStaged = false): Promise<void> {
    const { worktree } = this.of(context);
    const [{ files }] = await Promise.all([
      this.branch.repository.diffStat(worktree.base, commit),
      worktree.moveTo(commit, isStaged),
    ]);
    if (files.some(isManifest) && commit !== this.branch.start) await this.install(context, worktree);
    await watchAfresh(context);
  }

  /** After a step that changed what is installed, so that the other worktrees and the next launch get that too. */
  async shareDependencies({ worktree }: Slot, changed: readonly string[]): Promise<void> {
    if (!changed.some(isManifest)) return;
    const { repository, folder } = this.branch;
    await copyPaths(
      worktree.path,
      join(folder, 'dependencies'),
      await dependencyFolders(repository, worktree.path, worktree.base),
    );
  }

  /** Moves the work in the context's worktree to a branch of its own, if there is any. */
  async keep(context: WorkContext): Promise<Kept | undefined> {
    const slot = this.of(context);
    const kept = await this.keepWork(slot.worktree);
    slot.conflicts = [];
    if (kept && slot.worktree.exists) {
      await slot.worktree.moveTo(slot.worktree.base);
      baselineOf(context.session).discard(slot.workspace);
    }
    return kept;
  }

  /** Gives a commit a branch named for its step. A step that is kept twice in one launch has both on one branch. */
  async keepCommit(commit: string, owner?: string): Promise<Kept> {
    const { repository, name } = this.branch;
    const earlier = this.keptBy.get(owner);
    const parents = [`${commit}^`, ...(earlier ? [earlier.commit] : [])];
    const kept = await repository.commit(
      `${commit}^{tree}`,
      parents,
      `Work${owner ? ` on step ${owner}` : ''} that did not land on ${name}`,
    );
    let branch = earlier?.branch ?? `${name}-${owner ?? 'kept'}`;
    for (let number = 2; !earlier && (await repository.branch(branch)); number++)
      branch = `${name}-${owner ?? 'kept'}-${number}`;
    await repository.moveBranch(branch, kept, earlier?.commit);
    this.keptBy.set(owner, { owner, branch, commit: kept });
    return { owner, branch, commit: kept };
  }

  /** Removes the worktrees. False if one had to stay. */
  async close(): Promise<boolean> {
    const { session } = this.branch;
    const inUse = this.slots.splice(0).map(({ worktree }) => worktree);
    const others = this.leftOver().filter(({ folder }) => !inUse.some((worktree) => worktree.folder === folder));
    const removals = [...inUse, ...others].map(async (worktree) => {
      try {
        const kept = worktree.record.isReady ? await this.keepWork(worktree) : undefined;
        if (kept) inform(session, `Work that did not land is kept as ${kept.branch}.`);
        const nested = worktree.exists ? await worktree.nestedWithWork() : [];
        if (nested.length)
          throw new Error(`${nested.join(', ')} is a repository of its own, whose files no commit holds.`);
        await worktree.remove();
        return true;
      } catch (error) {
        warn(session, `The worktree ${worktree.path} stays, so that nothing in it is lost. ${messageOf(error)}`);
        return false;
      }
    });
    return (await Promise.all(removals)).every(Boolean);
  }

  private leftOver(): Worktree[] {
    const { repository, folder } = this.branch;
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+$/.test(name)) : [];
    return names.flatMap((name) => Worktree.find(repository, join(folder, name)) ?? []);
  }

  private async keepWork(worktree: Worktree): Promise<Kept | undefined> {
    const { stashed, owner } = worktree.record;
    let kept = stashed ? await this.keepCommit(stashed, owner) : undefined;
    const work = worktree.exists ? await worktree.stash() : undefined;
    // A kill just after a commit leaves files that differ from the recorded base, and are all on the branch.
    const hasLanded =
      work !== undefined && !(await this.branch.repository.diffStat(this.branch.tip, work)).files.length;
    if (work && !hasLanded) kept = await this.keepCommit(work, owner);
    if (worktree.exists) worktree.note({ stashed: undefined });
    return kept;
  }

  private slotOf(worktree: Worktree, number: number): Slot {
    const { repository, folder } = this.branch;
    const [root, checkpoints] = [resolve(worktree.path, repository.prefix), join(worktree.folder, 'checkpoints')];
    // All of them keep their copies in one place, since a test that one saw first may be put back in another.
    for (const made of [root, checkpoints, join(folder, 'objects')]) mkdirSync(made, { recursive: true });
    if (!existsSync(join(checkpoints, 'objects'))) symlinkSync(join(folder, 'objects'), join(checkpoints, 'objects'));
    const env = { WILK_SLOT: String(number), WILK_PORT: String(this.firstPort + PORTS_EACH * (number - 1)) };
    const workspace = new Workspace(root, checkpoints, {
      id: String(number),
      top: worktree.path,
      gitFolder: repository.gitFolder,
      env,
    });
    return { worktree, workspace, isTaken: false, conflicts: [] };
  }

  /** It runs on the user's own commit, before any of a model's, and so outside the sandbox. */
  private async setUp(context: WorkContext, { worktree }: Slot): Promise<void> {
    if (worktree.record.isReady) return;
    const { repository, session } = this.branch;
    await copyPaths(repository.top, worktree.path, await pathsToCopy(repository));
    const failure = await this.runSetup(context, true);
    context.signal.throwIfAborted();
    if (failure) throw new Error(`worktree.setup failed, so no step was begun. ${failure}`);
    if (session.invocation.settings['worktree.setup']) {
      await worktree.ignoreUntracked();
      await worktree.moveTo(worktree.base);
    }
    worktree.note({ isReady: true });
  }

  private async install(context: WorkContext, worktree: Worktree): Promise<void> {
    const { repository, folder, session } = this.branch;
    const shared = join(folder, 'dependencies');
    await copyPaths(shared, worktree.path, await dependencyFolders(repository, shared, worktree.base));
    if (!session.invocation.settings['worktree.setup']) return;
    const failure = await this.runSetup(context, false);
    if (failure) warn(session, `worktree.setup failed after a step changed the dependencies. ${failure}`);
    await worktree.moveTo(worktree.base);
  }

  /** Gives what went wrong, if anything did. */
  private async runSetup(context: WorkContext, isUnconfined: boolean): Promise<string | undefined> {
    const command = context.session.invocation.settings['worktree.setup'];
    if (!command) return undefined;
    const { status, result } = await runCommandNode(context, {
      command,
      origin: 'user',
      isApproved: true,
      isUnconfined,
    });
    return status === 'completed' ? undefined : `$ ${command}\n${withoutMiddle(result, OUTPUT_BYTES_SHOWN)}`;
  }
}
