// The branch's copy of the plan. Its ticks are Wilk's to write, so it is never in conflict.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, type Tree } from '../../git/objects.ts';
import { findItem, stepsOf, withItem } from '../../plan/items.ts';
import type { Plan } from '../../plan/model.ts';
import { moved, withSteps } from '../../plan/moves.ts';
import { warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { PlanFile } from '../file/plan-file.ts';
import { planOf } from '../session-plan.ts';
import type { Branch } from './branch.ts';

/** The plan as it will be once a step is done, or open again. */
function planWith(plan: Plan, id: string, isDone: boolean): Plan {
  const item = findItem(plan, id);
  if (!item) return plan;
  const stamp = { time: 0, tick: plan.tick };
  const step = moved(
    { ...item.step, state: isDone ? 'doing' : 'completed' },
    [isDone ? 'CLAIM' : 'REOPEN'],
    stamp,
    false,
  );
  const steps = stepsOf(item.task).map((each) => (each.id === id ? step : each));
  return withItem(plan, withSteps(item.task, steps, stamp), step);
}

interface Version {
  mode: string;
  bytes: Buffer;
}

export class PlanCopy {
  /** Whichever version is being ticked. It is parsed again only if it is not the one that was last written. */
  private readonly file: PlanFile;
  /** The tree that was ticked last. The next is usually built on it, and then git needn't be asked for the plan. */
  private last?: { tree: Tree; version: Version };

  /** `path` is from the top of the repository. Without one, the branch gets no ticks. */
  constructor(
    private readonly branch: Branch,
    private readonly path?: string,
  ) {
    this.file = new PlanFile(join(branch.folder, 'plan-copy'), path ?? '', branch.session);
  }

  /** Makes the change from `from` to `to` on the tree `onto`. Undefined if they conflict in another file. */
  async merge(from: string, to: Tree, onto: Tree): Promise<Tree | undefined> {
    const { store, slots } = this.branch;
    const own = (await store.diff(from, to)).find(({ path }) => path === this.path);
    if (!own || !this.path) return slots.merge(from, to, onto);
    const [written] = await store.read(own.after && isFile(own.after) ? [own.after.id] : []);
    const isKept = written !== undefined && !this.weakens(written);
    const withEdit = isKept ? await slots.merge(from, to, onto) : undefined;
    return withEdit ?? slots.merge(from, await store.edit(to, [[this.path, own.before]]), onto);
  }

  /** The tree with exactly the ticks that the plan will have once these steps are done, or with `isDone` false are open. */
  async ticked(tree: Tree, ids: readonly string[], isDone = true): Promise<Tree> {
    const { branch, file, path } = this;
    const { store, session, planner } = branch;
    const found = path && (await this.versionIn(tree, path));
    if (!path || !found) return tree;
    try {
      writeFileSync(file.path, found.bytes);
      if (planner.file?.wasEdited) file.forgetIds();
      file.mirror(ids.reduce((plan, id) => planWith(plan, id, isDone), planOf(session)));
    } catch (error) {
      warnOnce(session, `The branch's copy of ${path} is not being ticked. ${messageOf(error)}`);
      return tree;
    }
    const version = { mode: found.mode, bytes: readFileSync(file.path) };
    const ticked = await store.edit(tree, [[path, version]]);
    this.last = { tree: ticked, version };
    return ticked;
  }

  private async versionIn(tree: Tree, path: string): Promise<Version | undefined> {
    const { store } = this.branch;
    const last = this.last;
    if (last && !(await store.diff(last.tree, tree)).some((change) => change.path === path)) return last.version;
    const [entries, [bytes]] = await Promise.all([store.list(tree, [path]), store.read([`${tree}:${path}`])]);
    const entry = entries.get(path);
    return entry && isFile(entry) && bytes ? { mode: entry.mode, bytes } : undefined;
  }

  private weakens(bytes: Buffer): boolean {
    const [{ file }, { session }] = [this, this.branch];
    let isWeaker = true;
    try {
      writeFileSync(file.path, bytes);
      file.refresh();
      isWeaker = file.weakens(planOf(session)) && !this.branch.planner.file?.wasEdited;
    } catch {
      // What can't be read as a plan has lost its checks.
    }
    if (isWeaker)
      warnOnce(session, `A step changed a check in the branch's copy of ${this.path}, so that change is left out.`);
    return isWeaker;
  }
}
