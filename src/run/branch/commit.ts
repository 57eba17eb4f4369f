// A step's way onto the branch: on top of the tip, with its mark in the branch's copy of the plan, as one commit.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findItem, stepsOf, withItem } from '../../plan/items.ts';
import type { Plan, StepFacts } from '../../plan/model.ts';
import { moved, withSteps } from '../../plan/moves.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { warn, warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Claim, Objection } from '../claim.ts';
import { PlanFile, fileAt } from '../file/plan-file.ts';
import { planOf } from '../session-plan.ts';
import { branchRunOf, type Branch } from './branch.ts';
import { digestOf, keysOfSteps, stepMessage } from './history.ts';
import type { Slot } from './slots.ts';

const DIFF_BYTES_TOLD = 6000;
const NOTE_LENGTH = 300;

const copies = new WeakMap<Slot, PlanFile>();

/** Makes the change from one commit to another in a slot's files. The plan's copy is Wilk's to mark, so it has no conflicts. */
export async function applyChange(branch: Branch, { worktree }: Slot, from: string, to: string): Promise<string[]> {
  const conflicts = await worktree.apply(from, to);
  const plan = branch.markedPlan;
  if (plan && conflicts.includes(plan)) await worktree.restore(plan);
  return conflicts.filter((path) => path !== plan);
}

/** Runs `visit`, which may give the worktree other files, and then puts its work back on top of the tip. */
export async function withWorkAside(branch: Branch, context: WorkContext, visit?: () => Promise<void>): Promise<void> {
  const slot = branch.slots.of(context);
  const { worktree } = slot;
  const [base, work] = [worktree.base, await worktree.stash()];
  await visit?.();
  await branch.slots.moveTo(context, branch.tip, !visit);
  slot.conflicts = work ? await applyChange(branch, slot, base, work) : [];
  worktree.note({ stashed: undefined });
}

function hasMarkers({ worktree }: Slot, path: string): boolean {
  const file = join(worktree.path, path);
  return (
    existsSync(file) &&
    lstatSync(file).isFile() &&
    /^(?:<{7}|>{7}) (?:the branch|this step)/m.test(readFileSync(file, 'latin1'))
  );
}

export async function isBehind(branch: Branch, context: WorkContext): Promise<boolean> {
  return (await branch.refresh()) !== branch.slots.of(context).worktree.base;
}

/** Puts a step's work on top of whatever has landed since it began. Does nothing to work in place. */
export async function putOnTip(claim: Claim): Promise<Objection | undefined> {
  const { context, step } = claim;
  const branch = branchRunOf(context);
  if (!branch) return undefined;
  const slot = branch.slots.of(context);
  slot.worktree.requireExisting();
  slot.conflicts = slot.conflicts.filter((path) => hasMarkers(slot, path));
  if (!slot.conflicts.length && (await isBehind(branch, context))) {
    claim.overtakenAt ??= slot.worktree.base;
    await withWorkAside(branch, context);
  }
  if (!slot.conflicts.length) return undefined;
  const paths = slot.conflicts.join(', ');
  const report = `Step ${step.id} is not done: it conflicts with what has landed on the branch. Resolve the conflict markers in ${paths}, keeping both changes.`;
  return { kind: 'failed', cause: `conflict in ${oneLine(paths, 120)}`, report };
}

/** An objection to work that others overtook, with what they changed. */
export async function withOthersWork(claim: Claim, objection: Objection): Promise<Objection> {
  const branch = branchRunOf(claim.context);
  if (!branch || !claim.overtakenAt || objection.kind !== 'failed') return objection;
  const { worktree, conflicts } = branch.slots.of(claim.context);
  const patch = await branch.repository.patch(claim.overtakenAt, worktree.base, conflicts);
  const report = `${objection.report}\nYour work is now on top of what other steps landed meanwhile:\n${withoutMiddle(patch, DIFF_BYTES_TOLD)}`;
  return { ...objection, kind: 'moved_on', report };
}

/** The plan as it will be once a step is done, or open again. */
export function planWith(plan: Plan, id: string, isDone: boolean): Plan {
  const item = findItem(plan, id);
  if (!item) return plan;
  const stamp = { time: 0, tick: plan.tick };
  const step = moved(
    { ...item.step, state: isDone ? 'doing' : 'completed' },
    [isDone ? 'CLAIM' : 'REOPEN'],
    stamp,
    false,
  );
  return withItem(
    plan,
    withSteps(
      item.task,
      stepsOf(item.task).map((each) => (each.id === id ? step : each)),
      stamp,
    ),
    step,
  );
}

/** Makes the ticks in the branch's copy of the plan those of `plan`, whatever a step has written there. */
export async function markCopy(branch: Branch, slot: Slot, plan: Plan): Promise<void> {
  const { session } = branch;
  const path = branch.markedPlan;
  const file = path && join(slot.worktree.path, path);
  if (!path || !file || !plan.source || !existsSync(file) || !lstatSync(file).isFile()) return;
  const original = fileAt(session, plan.source.path);
  const copy = copies.get(slot) ?? new PlanFile(file, path, session);
  copies.set(slot, copy);
  try {
    copy.refresh();
    if (original.wasEdited) copy.forgetIds();
    if (copy.isEdited && copy.weakens(plan) && !original.wasEdited) {
      warn(session, `A step changed a check in the branch's copy of ${path}, so that change is left out.`);
      await slot.worktree.restore(path);
    }
    copy.mirror(plan);
  } catch (error) {
    warnOnce(session, `The branch's copy of ${path} is not being ticked. ${messageOf(error)}`);
  }
}

/** Commits a proved step. False if the branch has moved on meanwhile. */
export async function commitStep(
  branch: Branch,
  { context, step, note: said }: Claim,
  facts: StepFacts,
): Promise<Objection | boolean> {
  const { session } = context;
  const { id } = step;
  const slot = branch.slots.of(context);
  const plan = planOf(session);
  await markCopy(branch, slot, planWith(plan, id, true));
  const notCommitted = (cause: string): Objection => ({
    kind: 'failed',
    cause: oneLine(cause, 120),
    report: `Step ${id} is not done: its work can't be committed. ${cause}`,
  });
  const tree = await slot.worktree
    .capture()
    .catch((error: Error) =>
      /does not have a commit|unable to index|invalid path/.test(error.message) && !/No space/.test(error.message)
        ? error
        : Promise.reject(error),
    );
  if (tree instanceof Error) return notCommitted(tree.message);
  const { files, added, removed, nested } = await branch.repository.diffStat(
    slot.worktree.base,
    tree,
    branch.markedPlan,
  );
  const strays = files.includes('.gitmodules') ? [] : nested;
  if (strays.length)
    return notCommitted(
      `${strays.join(', ')} is a git repository of its own, so its files would be left out. Remove its .git.`,
    );

  const key = keysOfSteps(plan).get(id) ?? { task: '', text: oneLine(step.description), occurrence: 1 };
  const note = oneLine(said ?? '', NOTE_LENGTH) || undefined;
  const { proof, testsChanged } = facts;
  const landed = { ...key, plan: branch.plan ?? '', proof, testsChanged, check: digestOf(step.check), note };
  const commit = await branch.commit(slot, tree, stepMessage(id, landed));
  if (!commit) return false;
  branch.steps.push({ ...landed, commit });
  session.commit({ type: 'step_work', id, commit, note, files, added, removed });
  await branch.slots.shareDependencies(slot, files);
  return true;
}
