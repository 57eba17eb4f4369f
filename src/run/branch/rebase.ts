// Work that others have overtaken, and that its worker has to see on top of theirs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import type { Tree } from '../../git/objects.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Objection } from '../candidate.ts';
import type { Branch } from './branch.ts';
import type { Slot } from './slots.ts';

const DIFF_BYTES_TOLD = 6000;

function hasMarkers({ worktree }: Slot, path: string): boolean {
  const file = join(worktree.top, path);
  return statsOf(file)?.isFile() === true && /^(?:<+|>+) (?:the branch|this step)/m.test(readFileSync(file, 'latin1'));
}

/** The change from `base` to `tree` as a commit, without the plan's ticks. */
async function workSince({ store, plan, target }: Branch, base: string, tree: Tree): Promise<string> {
  const ticks = (await store.diff(base, tree)).filter(({ path }) => path === plan && target);
  const unticked = await store.edit(
    tree,
    ticks.map(({ path, before }) => [path, before]),
  );
  return store.commit(unticked, base);
}

/** Makes the change from `base` to `work` in a worktree that has no work, with conflict markers where it doesn't fit. */
async function applyWork({ slots }: Branch, slot: Slot, base: string, work: string): Promise<void> {
  slot.conflicts = await slot.worktree.apply(base, work);
  slot.unmarked = slot.conflicts.filter((path) => !hasMarkers(slot, path));
  // The worktree can hold only one side of such a file.
  if (slot.unmarked.length) slot.keptAt = (await slots.keepCommit(work, slot.worktree.record.owner)).branch;
  await slot.worktree.refreshGit();
}

/** Puts a worktree's work on top of the tip. */
export async function putOnTip(branch: Branch, context: WorkContext): Promise<void> {
  const { slots } = branch;
  const slot = slots.of(context);
  const [{ base }, tip] = [slot.worktree, await branch.refresh()];
  if (base === tip) return;
  const { tree } = await slots.capture(slot);
  const work = await workSince(branch, base, tree);
  slot.overtakenAt ??= base;
  slot.worktree.note({ stashed: work });
  await slots.moveTo(context, tip, tree);
  await applyWork(branch, slot, base, work);
  slot.worktree.note({ stashed: undefined });
}

/** Gives a step that is taken up again the work that it had done so far. */
export async function restoreWork(branch: Branch, context: WorkContext, id: string): Promise<void> {
  const reopening = branch.reopened.get(id);
  if (!reopening?.work) return;
  const { store, slots } = branch;
  const slot = slots.of(context);
  const [base, tree] = await Promise.all([store.parentOf(reopening.work), store.treeOf(reopening.work)]);
  await applyWork(branch, slot, base, await workSince(branch, base, tree));
  const conflicts = slot.conflicts.length
    ? ` It conflicts with the branch in ${slot.conflicts.join(', ')}: resolve that, keeping both changes.`
    : '';
  reopening.told.push(`Your work so far is in the files, uncommitted.${conflicts}`);
}

/** Markers stand until they are gone. A conflict that has none is told once. */
export function conflictIn(slot: Slot, id: string): Objection | undefined {
  const [marked, unmarked] = [slot.conflicts.filter((path) => hasMarkers(slot, path)), slot.unmarked.splice(0)];
  slot.conflicts = marked;
  if (!marked.length && !unmarked.length) return undefined;
  const report = [
    `Step ${id} is not done: it conflicts with what has landed on the branch.`,
    marked.length > 0 && `Resolve the conflict markers in ${marked.join(', ')}, keeping both changes.`,
    unmarked.length > 0 &&
      `Git can't merge ${unmarked.join(', ')}. "git show HEAD:<path>" has the branch's version, if it has one, and "git show ${slot.keptAt}:<path>" yours. Make the file serve both changes.`,
  ];
  return {
    kind: 'failed',
    cause: `conflict in ${oneLine([...marked, ...unmarked].join(', '), 120)}`,
    report: report.filter(Boolean).join(' '),
  };
}

/** An objection to work that others overtook, with what they changed. */
export async function withOthersWork({ store, plan }: Branch, slot: Slot, objection: Objection): Promise<Objection> {
  const { overtakenAt, conflicts, worktree } = slot;
  if (!overtakenAt || objection.kind !== 'failed') return objection;
  slot.overtakenAt = undefined;
  const patch = await store.patch(overtakenAt, worktree.base, conflicts);
  const others = patch
    .split(/^(?=diff --git )/m)
    .filter((part) => !part.startsWith(`diff --git a/${plan} `))
    .join('');
  const report = `${objection.report}\nYour work is now on top of what other steps landed meanwhile:\n${withoutMiddle(others, DIFF_BYTES_TOLD)}`;
  return { ...objection, kind: 'moved_on', report };
}
