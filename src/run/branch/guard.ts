// Keeps the branch green: a step that has broken a standing check is found, and taken off again.
import { idsByKey, revertMessage, type StepCommit } from '../../git/trailers.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { warn } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Break, Checkable } from '../candidate.ts';
import { inRound, tryStanding } from '../gates/round.ts';
import { isRedOnPurpose, runLastRound, settleStanding, standingChecksOf } from '../gates/standing.ts';
import { planOf, recordMoves } from '../session-plan.ts';
import type { Branch } from './branch.ts';
import { recordResults } from './tip-checks.ts';

/** A commit of Wilk's: a step's, or a prompt's. */
export type Revertible = Pick<StepCommit, 'commit' | 'subject'> & Partial<Pick<StepCommit, 'id' | 'key'>>;

/** The commits of the plan's steps that are on the branch, oldest first, with the ids that those steps have now. */
export function landedSteps({ session, steps }: Branch): StepCommit[] {
  const ids = idsByKey(planOf(session));
  return steps.flatMap((step) => {
    const id = ids.get(step.key);
    return id === undefined ? [] : { ...step, id };
  });
}

/** Adds a commit that takes another back. Gives the paths that later work has changed too, if it can't. */
export async function revertCommit(
  branch: Branch,
  context: WorkContext,
  { commit, subject, id, key }: Revertible,
  why: string,
): Promise<string[]> {
  const { store, slots, target } = branch;
  const before = await store.treeOf(`${commit}^`);
  const isStillDone = branch.steps.some((step) => step.key === key && step.commit !== commit);
  for (let reverted; !reverted;) {
    await branch.refresh();
    const { tipTree } = branch;
    const merged = await (target
      ? target.planCopy.merge(commit, before, tipTree)
      : slots.merge(commit, before, tipTree));
    if (!merged) {
      const later = new Set((await store.diff(commit, tipTree)).map(({ path }) => path));
      const own = (await store.diff(commit, before)).map(({ path }) => path).filter((path) => path !== branch.plan);
      return own.some((path) => later.has(path)) ? own.filter((path) => later.has(path)) : own;
    }
    const tree = id !== undefined && target ? await target.planCopy.ticked(merged, [id], isStillDone) : merged;
    reverted = await branch.commit(tree, revertMessage({ subject, commit, key }, why));
  }
  branch.steps = branch.steps.filter((step) => step.commit !== commit);
  for (const work of isStillDone ? [] : branch.history.works) if (work.by === id) work.by = null;
  if (id !== undefined)
    context.session.commit({ type: 'step_work', id, keptAt: (await slots.keepCommit(commit, id)).branch });
  return [];
}

/** A commit of the branch, with the work that led up to it. */
export async function filesAt(branch: Branch, commit: string): Promise<Checkable> {
  const [head, parent] = await Promise.all([branch.store.treeOf(commit), branch.store.parentOf(commit)]);
  const works = branch.history.upTo(commit);
  const tests = branch.session.invocation.settings['proof.tests'];
  const held = works.map((work) => work.held);
  return {
    base: head,
    head,
    works,
    held,
    tests,
    isInPlace: false,
    treesFor: (terms) => branch.treesOn(parent || commit, terms),
  };
}

/** Bisects the landed steps for the one that broke a check which fails on the tip. Nothing if no step is to blame. */
async function findCulprit(
  branch: Branch,
  context: WorkContext,
  { command, steps: owners }: Break,
): Promise<StepCommit | undefined> {
  const landed = landedSteps(branch);
  const since = landed.findLastIndex(({ id }) => owners.some((owner) => owner.id === id));
  const later = landed.slice(since + 1);
  const suspects = later.filter((step) => step === later.at(-1) || !isRedOnPurpose(planOf(context.session), step.id));
  let culprit: StepCommit | undefined;
  await inRound(context, `Bisect(${oneLine(command, 200)})`, async (node) => {
    const passesAt = async (commit = ''): Promise<boolean> => {
      const { verdict } = await tryStanding(branch.planner, node, await filesAt(branch, commit), command);
      node.signal.throwIfAborted();
      return verdict === 'passed';
    };
    let [good, bad] = [-1, suspects.length];
    while (bad - good > 1) {
      const middle = (good + bad) >> 1;
      if (await passesAt(suspects[middle]?.commit)) good = middle;
      else bad = middle;
    }
    // It may fail for a reason of the machine's, or by a commit of the user's.
    const first = suspects[bad];
    const before =
      first && (good < 0 && since >= 0 ? landed[since]?.commit : await branch.store.parentOf(first.commit));
    culprit = before && (await passesAt(before)) ? first : undefined;
    const summary = culprit ? `Step ${culprit.id} broke it` : 'No step broke it';
    return { summary, result: summary };
  });
  context.signal.throwIfAborted();
  return culprit;
}

/** Takes the step that broke a check off the branch. False if there is none, or if later work builds on it. */
export async function takeOffCulprit(branch: Branch, context: WorkContext, found: Break): Promise<boolean> {
  if (!found.steps.length) return false;
  const culprit = await findCulprit(branch, context, found);
  const reason = `broke the check of ${found.steps.map(({ id }) => id).join(', ')}, and was reverted`;
  found.suspects = [culprit?.id ?? null];
  if (!culprit || (await revertCommit(branch, context, culprit, `It ${reason}.`)).length) return false;
  recordMoves(context.session, culprit.id, ['REOPEN', 'FAIL'], { facts: { reason } });
  warn(context.session, `Step ${culprit.id} ${reason}.`);
  return true;
}

/** The last round of standing checks, on the files of the tip. Unless `isGuarded`, a break is only recorded. */
export async function guardTip(branch: Branch, context: WorkContext, isGuarded: boolean): Promise<void> {
  const { planner } = branch;
  for (let isSettled = false; !isSettled && standingChecksOf(planOf(context.session)).size;) {
    const round = await runLastRound(planner, context, await filesAt(branch, await branch.refresh()));
    isSettled = true;
    for (const found of isGuarded ? round.breaks : []) isSettled &&= !(await takeOffCulprit(branch, context, found));
    if (isSettled) settleStanding({ planner, context }, round, branch.history);
  }
  const plan = planOf(context.session);
  const ran = [...planner.standing.lastRuns].filter(([, { moment }]) => moment === branch.history.works.length);
  // A run excuses the project's checks while work is left, which must not count as a pass.
  const isTruePass = (command: string): boolean =>
    !plan.source?.projectChecks?.includes(command) || branch.passes.find(branch.tipTree, command) !== undefined;
  recordResults(branch, {
    passed: ran.flatMap(([command, { hasPassed }]) => (hasPassed && isTruePass(command) ? command : [])),
    failed: ran.flatMap(([command, { hasPassed }]) => (hasPassed ? [] : command)),
  });
}
