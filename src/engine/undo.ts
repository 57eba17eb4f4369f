import { Refusal } from '../../machines/refusal.ts';
import { MAIN } from '../protocol/conversations.ts';
import type { IntentResult } from '../protocol/intents.ts';
import { changesSomething, runsByFile } from '../session/revisions.ts';
import type { UndoPlan } from '../session/undo.ts';
import type { Session } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { previewRestore, restore, type RestoreResult } from '../workspace/checkpoints/restore.ts';
import type { FileRevision } from '../protocol/checkpoint-events.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const MOST_NAMED = 30;

function section(heading: string, items: readonly string[]): string[] {
  const more = items.length > MOST_NAMED ? [`… and ${items.length - MOST_NAMED} more`] : [];
  const lines = [...items.slice(0, MOST_NAMED), ...more].map((item) => `  ${oneLine(item)}`);
  return items.length ? [`${heading}:`, ...lines] : [];
}

function byEffect(revisions: readonly FileRevision[], headings: [string, string, string]): string[] {
  const effectOf = ({ before, after }: FileRevision): number => (!after ? 2 : before ? 0 : 1);
  return headings.flatMap((heading, effect) =>
    section(
      heading,
      revisions.flatMap((revision) => (effectOf(revision) === effect ? revision.path : [])),
    ),
  );
}

/** The files that are left alone, and why. */
function skippedLines({ direction, shared, checkpoints }: UndoPlan, { changedSince, faults }: RestoreResult): string[] {
  const undone = direction === 'undo' ? checkpoints : [];
  const reasons = undone.flatMap(({ missing }) => missing ?? []);
  return [
    ...section('Left alone, as they have changed since', changedSince),
    ...section(
      'Taken back only as far as a change that somebody else made',
      shared.filter((path) => !changedSince.includes(path)),
    ),
    ...section('Left alone, as no copy was kept (ignored, too large, or moved in)', [
      ...new Set(undone.flatMap(({ uncopied }) => uncopied ?? [])),
    ]),
    ...section(`${plural(reasons.length, 'call')} ran without a checkpoint`, [...new Set(reasons)]),
    ...section('Could not be restored', faults),
  ];
}

function previewText(plan: UndoPlan, expected: RestoreResult): string {
  const { direction, subject } = plan;
  return [
    `${direction === 'undo' ? 'Undo' : 'Redo'} ${subject}.`,
    ...byEffect(expected.done, ['Restore', 'Bring back', 'Delete']),
    ...skippedLines(plan, expected),
    ...(expected.done.length ? [] : [`No file will change. Going ahead lets the next ${direction} reach further.`]),
  ].join('\n');
}

function reportText(plan: UndoPlan, result: RestoreResult): string {
  const { direction, subject } = plan;
  return [
    `${direction === 'undo' ? 'Undid' : 'Redid'} ${subject}: ${plural(result.done.length, 'file')} changed.`,
    ...byEffect(result.done, ['Restored', 'Brought back', 'Deleted']),
    ...skippedLines(plan, result),
  ].join('\n');
}

function preview(session: Session, plan: UndoPlan): IntentResult {
  const expected = previewRestore(session.project.root, plan.revisions);
  if (expected.done.length || plan.hasEarlier) return { text: previewText(plan, expected) };
  const refusal = `There is nothing to ${plan.direction}: no file of ${plan.subject} can be changed back.`;
  throw new Refusal([refusal, ...skippedLines(plan, expected)].join('\n'));
}

async function applyUndo(session: Session, plan: UndoPlan): Promise<IntentResult> {
  const result = await restore(session.project.store, plan.revisions, plan.since);
  const text = reportText(plan, result);
  const { done: revisions, faults } = result;
  // With nothing recorded, it can be tried again once the fault is fixed.
  if (faults.length && !revisions.length) throw new Error(skippedLines(plan, result).join('\n'));
  const checkpoints = plan.checkpoints.map(({ seq }) => seq);
  session.commit({ type: 'restored', direction: plan.direction, checkpoints, revisions });
  session.commit({ type: 'notice', level: faults.length ? 'warning' : 'info', text });
  const note = `The user ran ${plan.direction}, so read these files again before you rely on them.\n${text}`;
  tellModel({ session, conversation: MAIN }, note);
  return { text };
}

export function offerUndo(session: Session, makePlan: () => UndoPlan, apply: boolean): Promise<IntentResult> {
  if (session.state.isWorking) throw new Refusal('A turn is under way. Wait for it, or interrupt it, and try again.');
  return session.project.writeLock.run(async () => {
    const plan = makePlan();
    const previewed = preview(session, plan);
    return apply ? applyUndo(session, plan) : previewed;
  });
}

export async function sessionDiff(session: Session): Promise<IntentResult> {
  const { checkpoints } = session.state;
  const runs = runsByFile(checkpoints.flatMap(({ revisions }) => revisions));
  const { patchOf } = await import('../workspace/checkpoints/patch.ts');
  const patch = await patchOf(session.project.store, runs.flat().filter(changesSomething));
  const isWhole = checkpoints.every((event) => event.type === 'restored' || !(event.missing ?? event.uncopied));
  const caveat = isWhole ? '' : 'Some calls made changes of which no copy was kept, and those are not shown.';
  return { text: [patch, caveat].filter(Boolean).join('\n') || 'This session has changed no files.' };
}
