// Finds what has changed in a workspace since the last look, and what was there before.
import { isAbsolute, join } from 'node:path';
import type { FileVersion } from '../../protocol/checkpoint-events.ts';
import { firstSnapshotOfTurn, takeSnapshot } from '../../runtime/checkpoints.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { revisionsBetween, wasIgnored } from '../../workspace/checkpoints/compare.ts';
import { splitAtNul } from '../../git/run.ts';
import type { Snapshot } from '../../workspace/checkpoints/snapshots.ts';
import { type Store } from '../../workspace/checkpoints/store.ts';
import { statsOf } from '../../files/paths.ts';
import { listProjectFiles } from '../../workspace/ripgrep.ts';

/** The earlier version of each file that has changed since some moment. Null where there was no file. */
export type Earlier = Map<string, FileVersion | null>;

/** A changed path with its earlier version: null if it is new, and undefined if no copy of that was kept. */
export type SeenChange = [path: string, before: FileVersion | null | undefined];

/** Each file's size and times, which tell that it has changed where no snapshot can be taken. */
type Stamps = ReadonlyMap<string, string>;

const added = (paths: Iterable<string>, old: { has(path: string): boolean }): string[] =>
  [...paths].filter((path) => !old.has(path));
const differing = (old: Stamps, now: Stamps): string[] =>
  [...old.keys()].filter((path) => old.get(path) !== now.get(path));
const asNew = (path: string): SeenChange => [path, null];
const asUncopied = (path: string): SeenChange => [path, undefined];

/** Whether a file is ignored, or outside the project. */
export function isLeftOut(snapshot: Snapshot, path: string): boolean {
  return isAbsolute(path) || wasIgnored(snapshot, path);
}

async function trySnapshot(context: WorkContext): Promise<Snapshot | undefined> {
  try {
    return await takeSnapshot(context);
  } catch (error) {
    context.signal.throwIfAborted();
    warnOnce(
      context.session,
      `The earlier tests can't be had (${messageOf(error)}), so a step that changes a test is not proved.`,
    );
    return undefined;
  }
}

async function stampsOf({ workspace: { root }, signal }: WorkContext): Promise<Stamps> {
  const stamp = (path: string): [string, string] => {
    const { size, mtimeMs, ctimeMs } = statsOf(join(root, path)) ?? {};
    return [path, `${size} ${mtimeMs} ${ctimeMs}`];
  };
  return new Map((await listProjectFiles(root, signal)).map(stamp));
}

async function changesBetween(store: Store, from: Snapshot, to: Snapshot): Promise<SeenChange[]> {
  const revisions = await revisionsBetween(store, from, to);
  // A file that has grown too large to copy is in both trees as it was, so git sees no change.
  const large = added(to.large.keys(), from.large);
  const listing = ['--literal-pathspecs', 'ls-tree', '-z', '--name-only', from.tree, '--', ...large];
  const grown = large.length ? splitAtNul(await store.git(listing)) : [];
  return [
    ...revisions.map(({ path, before }): SeenChange => [path, before ?? null]),
    ...added(to.ignored, from.ignored).map(asNew),
    ...[...grown, ...differing(from.large, to.large)].map(asUncopied),
  ];
}

export class Watcher {
  private stamps?: Stamps;

  private constructor(
    /** The files at the last look. Absent if no snapshot could be taken. */
    public snapshot: Snapshot | undefined,
    /** The last event whose checkpoint has been looked at. */
    private seq: number,
  ) {}

  static async fromNow(context: WorkContext): Promise<Watcher> {
    const watcher = new Watcher(await trySnapshot(context), context.session.state.seq);
    if (!watcher.snapshot) watcher.stamps = await stampsOf(context);
    return watcher;
  }

  /** A model can change files first and make its plan second, so this reaches back to the turn's start, or to `saved`. */
  static fromEarlier(context: WorkContext, saved?: Snapshot): Watcher {
    return new Watcher(saved ?? firstSnapshotOfTurn(context), Number(context.session.state.turn?.node.id));
  }

  /** Where a path comes twice, the first entry is the earlier. `known` saves taking a snapshot. */
  async changes(context: WorkContext, known?: Snapshot): Promise<SeenChange[]> {
    const { session, workspace } = context;
    const [from, to] = [this.snapshot, known ?? (await trySnapshot(context))];
    const seen = from && to ? await changesBetween(workspace.store, from, to) : await this.changedStamps(context, !to);

    // The file tools keep their own copies, also of what snapshots leave out.
    const all = workspace === session.project ? session.state.checkpoints : [];
    const checkpoints = all.slice(all.findLastIndex(({ seq }) => seq <= this.seq) + 1);
    const copiesIn = (some: typeof all): SeenChange[] =>
      some.flatMap(({ revisions }) => revisions.map(({ path, before }): SeenChange => [path, before ?? null]));
    const beforeSeen = copiesIn(checkpoints.filter(({ time }) => !from || !to || time <= from.time));
    const unseen = copiesIn(checkpoints).filter(([path]) => to && isLeftOut(to, path));

    this.snapshot = to;
    this.seq = session.state.seq;
    return [...beforeSeen, ...seen, ...unseen];
  }

  private async changedStamps(context: WorkContext, isStillNeeded: boolean): Promise<SeenChange[]> {
    const old = this.stamps;
    if (!old && !isStillNeeded) return [];
    const now = await stampsOf(context);
    this.stamps = isStillNeeded ? now : undefined;
    if (old) return [...added(now.keys(), old).map(asNew), ...differing(old, now).map(asUncopied)];
    const since = this.snapshot?.time ?? context.session.state.turn?.node.startTime ?? Infinity;
    const isNewer = (path: string): boolean => (statsOf(join(context.workspace.root, path))?.ctimeMs ?? 0) > since;
    return [...now.keys()].filter(isNewer).map(asUncopied);
  }
}
