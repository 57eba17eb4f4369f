// The order in which a branch's commits land: one for each step, where its files allow that.
import type { Commit } from '../../git/log.ts';
import type { Tree } from '../../git/objects.ts';
import { revertsIn, stepIn, stepsIn, trailersIn, withoutReverted } from '../../git/trailers.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Branch } from '../branch/branch.ts';
import { NotLanded } from './not-landed.ts';

/** Commits that become one: a step's first and its later changes, or any other alone. */
export type Group = readonly [Commit, ...Commit[]];

/** Makes these commits' changes on a tree. Undefined if one conflicts. A step's tick never does. */
export async function applied(branch: Branch, commits: readonly Commit[], onto: Tree): Promise<Tree | undefined> {
  let tree: Tree | undefined = onto;
  for (const commit of commits) {
    const merger = (stepIn(commit) && branch.target?.planCopy) || branch.slots;
    tree &&= await merger.merge(commit.parents[0] ?? '', commit.tree, tree);
  }
  return tree;
}

/**
 * The commits that the branch started from, and that its base has lost since, as by a reset. They don't land. Throws
 * `NotLanded` if the base lacks their changes too, since the branch's work may need those.
 */
export async function droppedByBase(branch: Branch): Promise<Commit[]> {
  const { session, store, name, found } = branch;
  const { commits, base, baseCommit } = found;
  const dropped = commits.slice(
    0,
    commits.findIndex(({ commit }) => commit === session.state.record.onBranch.start) + 1,
  );
  const [last, fork = ''] = [dropped.at(-1), dropped[0]?.parents[0]];
  const baseTree = last && (await store.treeOf(baseCommit));
  if (!baseTree || (await branch.slots.merge(fork, last.tree, baseTree)) === baseTree) return dropped;
  throw new NotLanded(
    'stopped',
    `${name} has ${listOf(
      dropped.map(({ subject }) => `"${oneLine(subject, 72)}"`),
      3,
    )}, which ${base} has since changed or removed. To leave that out: git rebase --onto ${base} ${last.commit.slice(0, 12)} ${name}`,
  );
}

/**
 * Leaves out acceptances, which become trailers, and what Wilk has taken back. Folds a later change into its step. Each
 * only if the branch's files come out the same. `commits` are a line from `fork`.
 */
export async function arrange(branch: Branch, commits: readonly Commit[], fork: string): Promise<Group[]> {
  const { store, plan, tipTree } = branch;
  const isAcceptance = ({ message, changes }: Commit): boolean =>
    trailersIn(message, 'Accepts').length > 0 && !changes.length;
  let groups = commits.filter((commit) => !isAcceptance(commit)).map((commit): Group => [commit]);
  const tryOut = async (others: Group[]): Promise<void> => {
    const tree = await applied(branch, others.flat(), await store.treeOf(fork));
    if (tree && (await store.diff(tree, tipTree)).every(({ path }) => path === plan)) groups = others;
  };

  const reverts = revertsIn(commits);
  const undone = withoutReverted(commits).filter(
    ({ commit, message }) => reverts.has(commit) && trailersIn(message, 'Reverts').length,
  );
  for (const { commit: revert } of undone.reverse())
    await tryOut(groups.filter(([{ commit }]) => commit !== revert && commit !== reverts.get(revert)));

  const steps = stepsIn(commits);
  for (const [at, { commit, key }] of steps.entries()) {
    const before = steps.slice(0, at).findLast((step) => step.key === key);
    const [from, into] = [commit, before?.commit].map((id) =>
      groups.find((group) => group.some((each) => each.commit === id)),
    );
    if (from && into)
      await tryOut(
        groups.filter((group) => group !== from).map((group) => (group === into ? [...into, ...from] : group)),
      );
  }
  return groups;
}
