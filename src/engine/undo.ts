import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { Refusal } from '../../machines/refusal.ts';
import { findItem } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import { displayTitle } from '../plan/title.ts';
import type { FileRevision } from '../protocol/checkpoint-events.ts';
import { MAIN } from '../protocol/conversations.ts';
import type { IntentOf, IntentResult, Previewed } from '../protocol/intents.ts';
import { reopenSteps, restoreSteps, stepsUndoneBy } from '../run/reopen.ts';
import type { Session } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { changesSomething, runsByFile } from '../session/revisions.ts';
import { redoOf, undoOf, type UndoPlan } from '../session/undo.ts';
import { UsageError } from '../text/errors.ts';
import { listOf, plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { restore, sideOnDisk, type RestoreResult } from '../workspace/checkpoints/restore.ts';
import { writtenByOthers } from './other-sessions.ts';
import type { Planner } from '../run/planner.ts';

const MOST_NAMED = 30;

/** What an undo or redo would do to the files as they are now. */
export interface UndoPreview {
  plan: UndoPlan;
  revisions: FileRevision[];
  changedSince: string[];
  /** Files that another session may have written. */
  foreign: string[];
  /** The steps that an undo reopens. */
  steps: Step[];
}

function section(heading: string, items: readonly string[]): string[] {
  const more = items.length > MOST_NAMED ? [`… and ${items.length - MOST_NAMED} more`] : [];
  const lines = [...items.slice(0, MOST_NAMED), ...more].map((item) => `  ${oneLine(item)}`);
  return items.length ? [`${heading}:`, ...lines] : [];
}

function byEffect(revisions: readonly FileRevision[], headings: [string, string, string]): string[] {
  const effectOf = ({ before, after }: FileRevision): number => (!after ? 2 : before ? 0 : 1);
  const pathsWith = (effect: number): string[] =>
    revisions.flatMap((each) => (effectOf(each) === effect ? each.path : []));
  return headings.flatMap((heading, effect) => section(heading, pathsWith(effect)));
}

/** The files that are left alone, and why. */
function skippedLines({ plan, changedSince, foreign }: UndoPreview): string[] {
  const undone = plan.direction === 'undo' ? plan.checkpoints : [];
  const reasons = undone.flatMap(({ missing }) => missing ?? []);
  const uncopied = new Set(undone.flatMap((checkpoint) => checkpoint.uncopied ?? []));
  const shared = plan.shared.filter((path) => !changedSince.includes(path) && !foreign.includes(path));
  return [
    ...section('Left alone, as they have changed since', changedSince),
    ...section('Left alone, as another session may have written them', foreign),
    ...section('Taken back only as far as a change that somebody else made', shared),
    ...section('Left alone, as no copy was kept (ignored, too large, in .git, outside the project, or moved in)', [
      ...uncopied,
    ]),
    ...section(`${plural(reasons.length, 'call')} ran without a checkpoint`, [...new Set(reasons)]),
  ];
}

export function effectsOf(preview: UndoPreview): string[] {
  const steps = preview.steps.map((step) => `${step.id} ${displayTitle(step)}`);
  return [
    ...byEffect(preview.revisions, ['Restore', 'Bring back', 'Delete']),
    ...section('Reopen', steps),
    ...skippedLines(preview),
  ];
}

export function describePreview(preview: UndoPreview): string {
  const { direction, subject } = preview.plan;
  return [
    `${direction === 'undo' ? 'Undo' : 'Redo'} ${subject}.`,
    ...effectsOf(preview),
    ...(preview.revisions.length ? [] : [`No file will change. Going ahead lets the next ${direction} reach further.`]),
  ].join('\n');
}

function describeResult(preview: UndoPreview, { done, changedSince, lost, faults, warnings }: RestoreResult): string {
  const { direction, subject } = preview.plan;
  const verb = `${direction === 'undo' ? 'Undid' : 'Redid'}${faults.length + lost.length ? ' part of' : ''}`;
  return [
    `${verb} ${subject}: ${plural(done.length, 'file')} changed.`,
    ...byEffect(done, ['Restored', 'Brought back', 'Deleted']),
    ...skippedLines({ ...preview, changedSince: [...preview.changedSince, ...changedSince] }),
    ...warnings,
    ...section("Could not be restored, as their copies are gone from the session's folder", lost),
    ...section('Could not be restored', faults),
    ...(faults.length ? [`Fix that, then ${direction} again to do the rest.`] : []),
  ].join('\n');
}

/** Throws a `Refusal` if going ahead would achieve nothing. */
export async function previewUndo(session: Session, plan: UndoPlan): Promise<UndoPreview> {
  const theirs = await writtenByOthers(session, plan.direction === 'undo' ? plan.checkpoints : []);
  const preview: UndoPreview = { plan, revisions: [], changedSince: [], foreign: [], steps: [] };
  for (const revision of plan.revisions) {
    const side = sideOnDisk(session.project.root, revision);
    if (side === 'neither') preview.changedSince.push(revision.path);
    else if (side === 'before' && theirs.has(revision.path)) preview.foreign.push(revision.path);
    else if (side === 'before') preview.revisions.push(revision);
  }
  if (plan.direction === 'undo')
    preview.steps = stepsUndoneBy(
      session,
      plan,
      preview.revisions.map(({ path }) => path),
    );
  if (preview.revisions.length || plan.hasEarlier || plan.isUnfinished) return preview;
  const refusal = `There is nothing to ${plan.direction}: no file of ${plan.subject} can be changed back.`;
  throw new Refusal([refusal, ...skippedLines(preview)].join('\n'));
}

/**
 * Applies a previewed undo or redo, and changes no file that the preview doesn't list. Hold the project's write lock.
 * If the result `isPartial`, or the engine is killed, the next undo or redo does the rest.
 */
export async function applyUndo(planner: Planner, preview: UndoPreview): Promise<IntentResult> {
  const { session } = planner;
  const { direction, since } = preview.plan;
  const checkpoints = preview.plan.checkpoints.map(({ seq }) => seq);
  // Steps are reopened before their files change, so that a kill leaves no tick without its work.
  const { mark } = await import('../run/mark.ts');
  reopenSteps(session, preview.plan, preview.steps);
  const planFile = session.state.plan?.source?.path;
  if (!preview.revisions.some(({ path }) => resolve(session.project.root, path) === planFile)) mark(planner);
  session.commit({ type: 'restoring', direction, checkpoints, revisions: preview.revisions });
  const result = await restore(session.project.store, preview.revisions, since).catch((error: unknown) => {
    closeInterruptedUndo(session);
    throw error;
  });
  const canRetry = result.faults.length > 0;
  session.commit({
    type: 'restored',
    direction,
    checkpoints,
    revisions: result.done,
    isPartial: canRetry || undefined,
  });

  const isPartial = canRetry || result.lost.length > 0;
  const isWhole = !isPartial && !result.changedSince.length && !preview.changedSince.length;
  const restored = direction === 'redo' && isWhole ? restoreSteps(session, preview.plan) : [];
  mark(planner);
  const reopened = preview.steps.map(({ id }) => id);
  const steps = [
    reopened.length && `Open again: ${listOf(reopened, MOST_NAMED)}`,
    restored.length && `Done again: ${listOf(restored, MOST_NAMED)}`,
  ];
  const text = [describeResult(preview, result), ...steps].filter(Boolean).join('\n');
  session.commit({ type: 'notice', level: isPartial ? 'warning' : 'info', text });
  const note = `The user ran ${direction}, so read these files again before you rely on them.\n${text}`;
  tellModel({ session, conversation: MAIN }, note);
  return { text, isPartial };
}

/** Records how far an undo or redo got that never recorded its own end. It changes no file. */
export function closeInterruptedUndo(session: Session): void {
  if (!session.state.restoring) return;
  const { direction, checkpoints, revisions } = session.state.restoring;
  const done = revisions.filter((revision) => sideOnDisk(session.project.root, revision) === 'after');
  session.commit({ type: 'restored', direction, checkpoints, revisions: done, isPartial: true });
  const text = `The last ${direction} was cut short, after ${done.length} of ${plural(revisions.length, 'file')}.`;
  session.commit({ type: 'notice', level: 'warning', text: `${text} Run it again to do the rest.` });
  tellModel({ session, conversation: MAIN }, `${text} Read files again before you rely on them.`);
}

const idOf = (revision: FileRevision): string =>
  createHash('sha1').update(JSON.stringify(revision)).digest('base64url').slice(0, 12);

export function identify({ state }: Session, { plan, revisions }: UndoPreview): Previewed {
  const history = [plan.direction, plan.checkpoints[0]?.seq, state.checkpoints.at(-1)?.seq].join(' ');
  return { history, files: revisions.map(idOf) };
}

/** Narrows a fresh preview to what the user agreed to. */
export function agreedPart(session: Session, preview: UndoPreview, previewed: Previewed): UndoPreview {
  if (identify(session, preview).history !== previewed.history)
    throw new Refusal(
      `The session has moved on since that preview, so nothing was changed. Run ${preview.plan.direction} again.`,
    );
  const shown = new Set(previewed.files);
  const unseen = preview.revisions.filter((revision) => !shown.has(idOf(revision))).map(({ path }) => path);
  const revisions = preview.revisions.filter((revision) => shown.has(idOf(revision)));
  return { ...preview, revisions, changedSince: [...preview.changedSince, ...unseen] };
}

export function undoOrRedo(planner: Planner, intent: IntentOf<'undo' | 'redo'>): Promise<IntentResult> {
  const { session } = planner;
  const { state } = session;
  if (state.isWorking) throw new Refusal('A turn is under way. Wait for it, or interrupt it, and try again.');
  return session.project.writeLock.run(async () => {
    const preview = await previewUndo(session, intent.type === 'undo' ? undoOf(state, intent.toStep) : redoOf(state));
    if (!intent.apply) return { text: describePreview(preview), previewed: identify(session, preview) };
    return applyUndo(planner, intent.previewed ? agreedPart(session, preview, intent.previewed) : preview);
  });
}

/** Of the whole session, or of one step of its plan. */
export async function sessionDiff(session: Session, { step: id }: IntentOf<'diff'>): Promise<IntentResult> {
  const { plan, record } = session.state;
  const step = id === undefined ? undefined : findItem(plan, id)?.step;
  if (id !== undefined && !step)
    throw new UsageError(`The plan has no step "${oneLine(id, 40)}". Name one by its number, such as 2.1.`);
  if (record.branch)
    return { text: await (await import('../run/branch/diff.ts')).diffOnBranch(session, record.branch, step) };
  const checkpoints = session.state.checkpoints.filter(
    (event) => !step || (event.type === 'checkpoint' && event.stepId === id && event.time >= step.createdAt),
  );
  const isTest = ({ path }: FileRevision): number => Number(step?.testsChanged?.includes(path) ?? false);
  const runs = runsByFile(checkpoints.flatMap(({ revisions }) => revisions));
  const { patchOf } = await import('../workspace/checkpoints/patch.ts');
  const patch = await patchOf(
    session.project.store,
    runs
      .flat()
      .filter(changesSomething)
      .sort((a, b) => isTest(b) - isTest(a)),
  );
  const isWhole = checkpoints.every((event) => event.type === 'restored' || !(event.missing ?? event.uncopied));
  const caveat = isWhole ? '' : 'Some calls made changes of which no copy was kept, and those are not shown.';
  return {
    text:
      [patch, caveat].filter(Boolean).join('\n') ||
      `${step ? `Step ${step.id}` : 'This session'} has changed no files.`,
  };
}
