import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Semaphore } from '../../exec/semaphore.ts';
import { stamp } from '../../git/checkouts/copies.ts';
import { MOST_KEPT_BYTES, keepLeftOut } from '../../git/checkouts/left-out.ts';
import { SetupFailure } from '../../git/checkouts/packages.ts';
import { Worktree, type Work } from '../../git/checkouts/worktree.ts';
import type { Tree } from '../../git/objects.ts';
import { GitError } from '../../git/run.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { formatBytes, listOf } from '../../text/format.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { setupRunnerFor, workspaceOf } from '../targets/clean-trees.ts';
import type { Branch } from './branch.ts';
import { commitRulesFor } from './commit-rules.ts';
import { keepHistory } from './keep-history.ts';

/** A worktree that steps are worked in, one after another. */
export interface Slot {
  worktree: Worktree;
  workspace: Workspace;
  isTaken: boolean;
  /** Its files as they were last captured. */
  work?: Work;
  /** Nothing has run in it since. */
  isCaptured?: boolean;
  /** The files that a merge left with conflict markers, and those in conflict that can't have any. */
  conflicts: string[];
  unmarked: string[];
  /** The branch that has its own version of those. */
  keptAt?: string;
  /** The commit that its work was on, if that has since been put on top of other steps. */
  overtakenAt?: string;
  /** Stands for the history of its own that was last saved. */
  keptHistory?: string;
}

/** Work that is on a branch of its own, since it did not land. */
export interface Kept {
  /** Its step's id. */
  owner?: string;
  branch: string;
  commit: string;
}

/** As `Promise.all`, but fails only once all have ended, so that none is still at work during the clean-up. */
async function allEnded<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

const slotOf = (worktree: Worktree): Slot => ({
  worktree,
  workspace: workspaceOf(worktree),
  isTaken: false,
  conflicts: [],
  unmarked: [],
});

/** A branch's worktrees. Each is set up once, and none is emptied or removed before its work is committed or kept. */
export class Slots {
  private readonly slots: Slot[] = [];
  private readonly taking = new Semaphore(1);
  private readonly keptBy = new Map<string | undefined, Kept>();

  constructor(private readonly branch: Branch) {}

  of({ workspace }: WorkContext): Slot {
    const slot = this.slots.find((each) => each.workspace === workspace);
    if (!slot) throw new Error(`${workspace.root} is no worktree of ${this.branch.name}.`);
    return slot;
  }

  /** Keeps what a killed launch left in its worktrees. One that is whole is used again, with its ignored files. */
  async salvage(): Promise<Kept[]> {
    const kept: Kept[] = [];
    for (const worktree of this.leftOver()) {
      const { isReady, isFurnishing, admin } = worktree.record;
      const found = isReady ? await this.keepWork(slotOf(worktree), false) : undefined;
      if (found) kept.push(found);
      if (!worktree.exists || !isReady || isFurnishing || admin) await worktree.remove();
      else await worktree.reset().finally(() => worktree.close());
    }
    return kept;
  }

  /** Makes sure that there are `count` of them. Throws if a set-up fails. */
  async provide(context: WorkContext, count: number): Promise<void> {
    const numbers = Array.from({ length: count }, (_, index) => index + 1).slice(this.slots.length);
    const { checkouts, usersCommit } = this.branch;
    const worktrees = await allEnded(
      numbers.map(async (number) => {
        const folder = join(this.branch.folder, String(number));
        const left = Worktree.find(checkouts, folder, number);
        return left?.exists ? left : Worktree.create(checkouts, folder, number, usersCommit);
      }),
    );
    this.slots.push(...worktrees.map(slotOf));
    try {
      await allEnded(
        worktrees.filter(({ record }) => !record.isReady).map((worktree) => worktree.setUp(setupRunnerFor(context))),
      );
    } catch (error) {
      throw error instanceof SetupFailure
        ? new Error(`worktree.setup failed, so no step was begun. ${error.message}`)
        : error;
    }
  }

  /** Runs `work` in a free one, which has the files of the branch's tip. `owner` is the id of the step that it is for. */
  async using<Context extends WorkContext, Value>(
    context: Context,
    owner: string | undefined,
    work: (inside: Context) => Promise<Value>,
  ): Promise<Value> {
    // An edit to the plan can make room for more jobs than it had at the start.
    const slot = await this.taking.run(async () => {
      if (this.slots.every(({ isTaken }) => isTaken)) await this.provide(context, this.slots.length + 1);
      return Object.assign(this.slots.find(({ isTaken }) => !isTaken) as Slot, { isTaken: true });
    });
    try {
      const inside = { ...context, workspace: slot.workspace };
      slot.worktree.note({ owner });
      if (slot.worktree.base !== this.branch.tip) await this.moveTo(inside, this.branch.tip);
      await stamp(slot.worktree.workStamp);
      return await work(inside);
    } finally {
      Object.assign(slot, { isTaken: false, overtakenAt: undefined });
    }
  }

  async capture(slot: Slot): Promise<Work> {
    const known = slot.isCaptured ? slot.work : undefined;
    slot.isCaptured = false;
    const rules = commitRulesFor(this.branch, slot.worktree.record.owner);
    return (slot.work = known ?? (await slot.worktree.capture({ rules })));
  }

  /** Makes the change from `from` to `to` on the tree `onto`. Undefined if they conflict. */
  merge(from: string, to: Tree, onto: Tree): Promise<Tree | undefined> {
    return this.branch.checkouts.merge(from, to, onto);
  }

  /** Gives the context's worktree the files of a commit, and what that needs installed. Its work must be safe already. */
  async moveTo(context: WorkContext, commit: string, ownWork?: Tree): Promise<void> {
    const slot = this.of(context);
    await this.keepLeftOut(slot);
    Object.assign(slot, { conflicts: [], unmarked: [] });
    await slot.worktree.moveTo(commit, setupRunnerFor(context), ownWork).catch((error: unknown) => {
      if (!(error instanceof SetupFailure)) throw error;
      warn(
        context.session,
        `A step changed the dependencies, and they could not be installed in a worktree. ${error.message}`,
      );
    });
  }

  /** Gives it the files `tree`, as work on top of the commit `base`. */
  async rebase(context: WorkContext, base: string, tree: Tree): Promise<void> {
    const slot = this.of(context);
    const work = await this.branch.store.commit(tree, base);
    slot.overtakenAt ??= slot.worktree.base;
    slot.worktree.note({ stashed: work });
    await this.moveTo(context, base, slot.work?.tree);
    await slot.worktree.apply(base, work);
    slot.worktree.note({ stashed: undefined });
  }

  /** Moves the work in the context's worktree to a branch of its own, if there is any. */
  async keep(context: WorkContext): Promise<Kept | undefined> {
    const slot = this.of(context);
    const kept = await this.keepWork(slot);
    if (kept?.owner) context.session.commit({ type: 'step_work', id: kept.owner, keptAt: kept.branch });
    if (slot.worktree.exists) await this.moveTo(context, slot.worktree.base);
    return kept;
  }

  /** Copies to the session's folder what the last capture found and no commit holds. */
  async keepLeftOut(slot: Slot, isOfThisLaunch = true): Promise<void> {
    const { session } = this.branch;
    const { worktree, work } = slot;
    const { owner: id } = worktree.record;
    slot.work = undefined;
    await keepHistory(this.branch, slot);
    if (!work?.unheld.length) return;
    const leftOutIn = join(session.folder, 'left-out', id ?? `turn-${session.state.turns.length}`);
    const { paths, isPartial } = await keepLeftOut(worktree, work.unheld, leftOutIn);
    const earlier = session.state.record.steps.get(id ?? '')?.leftOut ?? [];
    if (!paths.length) return;
    if (id && isOfThisLaunch)
      session.commit({ type: 'step_work', id, leftOut: [...new Set([...earlier, ...paths])], leftOutIn });
    else inform(session, `No commit holds ${listOf(paths, 5)}, so a copy is in ${leftOutIn}.`);
    if (isPartial)
      warn(session, `Of ${listOf(paths, 5)}, only the smallest files are kept, up to ${formatBytes(MOST_KEPT_BYTES)}.`);
  }

  /** Gives a commit a branch named for its step. A step that is kept twice in one launch has both on one branch. */
  async keepCommit(commit: string, owner?: string): Promise<Kept> {
    const { repository, store, name, checkouts, tip, session } = this.branch;
    const last = this.keptBy.get(owner);
    // One that the user has checked out, changed or deleted is theirs now.
    const found = last && (await repository.branch(last.branch));
    const earlier = found?.tip === last?.commit && !found?.checkedOutIn ? last : undefined;
    const [tree, parent] = await Promise.all([store.treeOf(commit), store.parentOf(commit)]);
    await store.publish([tree, parent], tip);
    const message = `Work${owner ? ` on step ${owner}` : ''} that did not land on ${name}\n\nWilk-Kept: ${tree}`;
    const kept = await repository.commit(tree, [parent, ...(earlier ? [earlier.commit] : [])], message, {
      forKeeping: true,
    });
    let branch = earlier?.branch ?? `${name}-${owner ?? 'kept'}`;
    for (let number = 2; !earlier && (await repository.branch(branch)); number++)
      branch = `${name}-${owner ?? 'kept'}-${number}`;
    await repository.moveBranch(branch, kept, earlier?.commit);
    checkouts.noteBranch(branch, kept);
    const { allKept = [] } = session.state.record.steps.get(owner ?? '') ?? {};
    if (owner && !earlier) session.commit({ type: 'step_work', id: owner, allKept: [...allKept, branch] });
    this.keptBy.set(owner, { owner, branch, commit: kept });
    return { owner, branch, commit: kept };
  }

  /** Removes the worktrees. False if one had to stay. */
  async close(): Promise<boolean> {
    const { session } = this.branch;
    const inUse = this.slots.splice(0);
    const others = this.leftOver().filter(({ folder }) => !inUse.some(({ worktree }) => worktree.folder === folder));
    const removals = [...inUse, ...others.map(slotOf)].map(async (slot) => {
      const { worktree } = slot;
      try {
        const kept = worktree.record.isReady ? await this.keepWork(slot) : undefined;
        if (kept) inform(session, `Work that did not land is kept as ${kept.branch}.`);
        await worktree.remove();
        return true;
      } catch (error) {
        warn(session, `The worktree ${worktree.top} stays, so that nothing in it is lost. ${messageOf(error)}`);
        await worktree.close();
        return false;
      }
    });
    return (await Promise.all(removals)).every(Boolean);
  }

  private leftOver(): Worktree[] {
    const { checkouts, folder } = this.branch;
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+$/.test(name)) : [];
    return names.flatMap((name) => Worktree.find(checkouts, join(folder, name), Number(name)) ?? []);
  }

  private async keepWork(slot: Slot, isOfThisLaunch = true): Promise<Kept | undefined> {
    const { store, tipTree, plan } = this.branch;
    const { worktree } = slot;
    const { stashed, owner, base } = worktree.record;
    let kept = stashed && (await store.hasCommit(stashed)) ? await this.keepCommit(stashed, owner) : undefined;
    if (!worktree.exists) return kept;
    const { tree } = await this.capture(slot).catch(async (error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      return (slot.work = await worktree.asPlainFiles());
    });
    await this.keepLeftOut(slot, isOfThisLaunch);
    // A kill just after a commit leaves files that differ from the recorded base, and are all on the branch.
    const [own, unlanded] = await Promise.all([store.diff(base, tree), store.diff(tipTree, tree)]);
    const differing = new Set(unlanded.map(({ path }) => path));
    if (own.some(({ path }) => path !== plan && differing.has(path)))
      kept = await this.keepCommit(await store.commit(tree, base), owner);
    worktree.note({ stashed: undefined });
    return kept;
  }
}
