import type { FileRevision } from '../protocol/checkpoint-events.ts';
import type { Rewind } from '../session/rewind.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Restoration } from '../workspace/checkpoints/restore.ts';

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
      revisions.filter((revision) => effectOf(revision) === effect).map(({ path }) => path),
    ),
  );
}

/** All that stays as it is, and why. */
export function exceptions(
  { direction, shared, checkpoints }: Rewind,
  { changedSince, faults }: Restoration,
): string[] {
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

export function previewText(rewind: Rewind, foreseen: Restoration): string {
  const { direction, subject } = rewind;
  return [
    `${direction === 'undo' ? 'Undo' : 'Redo'} ${subject}.`,
    ...byEffect(foreseen.done, ['Restore', 'Bring back', 'Delete']),
    ...exceptions(rewind, foreseen),
    ...(foreseen.done.length ? [] : [`No file will change. Going ahead lets the next ${direction} reach further.`]),
  ].join('\n');
}

export function reportText(rewind: Rewind, restoration: Restoration): string {
  const { direction, subject } = rewind;
  return [
    `${direction === 'undo' ? 'Undid' : 'Redid'} ${subject}: ${plural(restoration.done.length, 'file')} changed.`,
    ...byEffect(restoration.done, ['Restored', 'Brought back', 'Deleted']),
    ...exceptions(rewind, restoration),
  ].join('\n');
}
