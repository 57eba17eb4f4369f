import type { FileRevision } from '../protocol/checkpoint-events.ts';
import type { FileChange } from '../protocol/nodes.ts';
import { changesSomething, fileChangeOf } from '../session/revisions.ts';
import { messageOf } from '../text/errors.ts';
import { compare, type Changes } from '../workspace/checkpoints/compare.ts';
import type { Snapshot } from '../workspace/checkpoints/snapshots.ts';
import { scopeOf } from '../workspace/checkpoints/uncopied.ts';
import type { Location } from '../workspace/location.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { NodeContext, WorkContext } from './context.ts';
import { outcomeOfError, type Outcome } from './outcome.ts';
import { warnOnce } from './notices.ts';

/** Records the state of some files, and gives a function that tells what has changed since. */
type ChangeTracker = () => Promise<() => Promise<Changes>>;

const warningFor = (error: unknown): string => `No checkpoint, so this can't be undone: ${messageOf(error)}.`;

async function unlessFailedBefore<Value>(context: WorkContext, snapshot: () => Promise<Value>): Promise<Value> {
  const { workspace, session, signal } = context;
  const turn = session.state.turn?.node.id;
  const { snapshotFailure: failure } = workspace;
  if (failure && failure.turn === turn) throw new Error(failure.reason);
  try {
    return await snapshot();
  } catch (error) {
    if (!signal.aborted) workspace.snapshotFailure = { reason: messageOf(error), turn };
    throw error;
  }
}

const firstSnapshots = new WeakMap<Workspace, { turn?: string; snapshot: Snapshot }>();

export function firstSnapshotOfTurn({ session, workspace }: WorkContext): Snapshot | undefined {
  const first = firstSnapshots.get(workspace);
  return first?.turn === session.state.turn?.node.id ? first?.snapshot : undefined;
}

/** Throws the reason if none can be taken. */
export async function takeSnapshot(context: WorkContext): Promise<Snapshot> {
  const { session, workspace, signal } = context;
  const snapshot = await unlessFailedBefore(context, () => workspace.snapshots.take(signal));
  if (!firstSnapshotOfTurn(context)) firstSnapshots.set(workspace, { turn: session.state.turn?.node.id, snapshot });
  return snapshot;
}

/** Why a command run now could not be undone, as a note for its question. Undefined when it can. */
export function checkpointWarning(context: WorkContext): Promise<string | undefined> {
  return unlessFailedBefore(context, () => context.workspace.snapshots.check()).then(() => undefined, warningFor);
}

/** The same for a write to one file, which needs no snapshot. */
export function fileCheckpointWarning({ workspace }: WorkContext): Promise<string | undefined> {
  return workspace.store.open().then(() => undefined, warningFor);
}

/** The user may have seen no question, and so no warning: each reason is also a notice, once. */
export function recordMissing({ session, workspace, node }: NodeContext, error: unknown): void {
  session.commit({
    type: 'checkpoint',
    node,
    workspace: workspace.id,
    revisions: [],
    missing: messageOf(error),
  });
  warnOnce(session, warningFor(error));
}

/** Records a checkpoint, if anything has changed since the time `since`. Gives the files that it can restore. */
export function recordChanges(context: NodeContext, changes: Changes, since: number): FileChange[] | undefined {
  const { session, workspace, node, stepId } = context;
  const { revisions, isSingleFile } = changes;
  const uncopied = changes.uncopied.length ? changes.uncopied : undefined;
  if (!revisions.length && !uncopied) return undefined;
  const place = { node, workspace: workspace.id, stepId };
  session.commit({ type: 'checkpoint', ...place, revisions, since, isSingleFile, uncopied });
  return revisions.length ? revisions.map(fileChangeOf) : undefined;
}

function tracked(context: NodeContext, track: ChangeTracker, change: () => Promise<Outcome>): Promise<Outcome> {
  const { workspace, signal } = context;
  return workspace.writeLock.run(async () => {
    const since = Date.now();
    const changesSince = await track().catch((error: unknown) => () => Promise.reject(error));
    signal.throwIfAborted();
    const outcome = await change().catch((error: unknown) => outcomeOfError(signal, error));
    const changes = await changesSince().catch((error: unknown) => recordMissing(context, error));
    const files = changes && recordChanges(context, changes, since);
    return files ? { ...outcome, files } : outcome;
  }, signal);
}

/**
 * Runs `change` between two snapshots of the workspace, while no other agent writes. Adds the files that changed to the
 * outcome, even if the work is interrupted.
 */
export function withCheckpoint(context: NodeContext, change: () => Promise<Outcome>): Promise<Outcome> {
  const { snapshots, store } = context.workspace;
  const track: ChangeTracker = async () => {
    const before = await takeSnapshot(context);
    const scope = scopeOf(store.project, context.session.state.tree.nodes.get(context.node)?.command);
    return async () => compare(store, before, await snapshots.take(), scope);
  };
  return tracked(context, track, change);
}

/** The same for a change to known files, which may be ignored by git or outside the project. */
export function withFileCheckpoint(
  context: NodeContext,
  files: Location[],
  change: () => Promise<Outcome>,
): Promise<Outcome> {
  const { store } = context.workspace;
  const track: ChangeTracker = async () => {
    const keepAll = (): Promise<FileRevision['before'][]> => Promise.all(files.map(({ real }) => store.keep(real)));
    const before = await keepAll();
    return async () => {
      const after = await keepAll();
      const revisions = files.map(({ path }, at) => ({ path, before: before[at], after: after[at] }));
      return { revisions: revisions.filter(changesSomething), uncopied: [], isSingleFile: true };
    };
  };
  return tracked(context, track, change);
}
