// Work that others have overtaken, and that its worker has to see on top of theirs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../../files/paths.ts';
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

/** Puts a worktree's work on top of the tip, with conflict markers where it doesn't fit. */
export async function putOnTip(branch: Branch, context: WorkContext): Promise<void> {
  const { slots, store, plan } = branch;
  const slot = slots.of(context);
  const [{ base }, tip] = [slot.worktree, await branch.refresh()];
  if (base === tip) return;
  const { tree } = await slots.capture(slot);
  const ticks = (await store.diff(base, tree)).filter(({ path }) => path === plan && branch.target);
  const work = await store.commit(
    await store.edit(
      tree,
      ticks.map(({ path, before }) => [path, before]),
    ),
    base,
  );
  slot.overtakenAt ??= base;
  slot.worktree.note({ stashed: work });
  await slots.moveTo(context, tip, tree);
  slot.conflicts = await slot.worktree.apply(base, work);
  slot.unmarked = slot.conflicts.filter((path) => !hasMarkers(slot, path));
  // The worktree can hold only one side of such a file.
  if (slot.unmarked.length) slot.keptAt = (await slots.keepCommit(work, slot.worktree.record.owner)).branch;
  await slot.worktree.refreshGit();
  slot.worktree.note({ stashed: undefined });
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
