import { join } from 'node:path';
import { changesSomething, fileChangeOf } from '../session/revisions.ts';
import { messageOf } from '../text/errors.ts';
import { compare, type Changes } from '../workspace/checkpoints/compare.ts';
import { Snapshots } from '../workspace/checkpoints/snapshots.ts';
import { Store } from '../workspace/checkpoints/store.ts';
import type { Location } from '../workspace/location.ts';
import { Slots } from '../workspace/slots.ts';
import { perSession, type Call, type Session } from './context.ts';
import { outcomeOfError } from './row.ts';
import type { Outcome } from './tool.ts';
import { warnOnce } from './notices.ts';

/** Records the state of some files, and gives a function that tells what has changed since. */
type Watch = () => Promise<() => Promise<Changes>>;

export const storeOf = perSession((session) => new Store(session.cwd, join(session.folder, 'checkpoints')));
/** Held by whatever writes files for the agent, so that each change belongs to one call. */
export const writeLockOf = perSession(() => new Slots(1));
const snapshotsOf = perSession((session) => new Snapshots(storeOf(session)));
/** The last reason that there was no snapshot. It stands for the rest of its turn, since finding it can be slow. */
const setbackOf = perSession((): { reason?: string; turn?: string } => ({}));

const warningFor = (error: unknown): string => `No checkpoint, so this can't be undone: ${messageOf(error)}.`;

async function unlessSetBack<Value>(
  session: Session,
  work: () => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const [setback, turn] = [setbackOf(session), session.state.turn?.node.id];
  if (setback.reason && setback.turn === turn) throw new Error(setback.reason);
  try {
    return await work();
  } catch (error) {
    if (!signal?.aborted) Object.assign(setback, { reason: messageOf(error), turn });
    throw error;
  }
}

/** Why a command run now could not be undone, as a note for its question. Undefined when it can. */
export function checkpointWarning(session: Session): Promise<string | undefined> {
  return unlessSetBack(session, () => snapshotsOf(session).check()).then(() => undefined, warningFor);
}

/** The same for a write to one file, which needs no snapshot. */
export function fileCheckpointWarning(session: Session): Promise<string | undefined> {
  return storeOf(session)
    .open()
    .then(() => undefined, warningFor);
}

/** The user may have seen no question, and so no warning: each reason is also a notice, once. */
function recordMissing({ session, node }: Call, error: unknown): void {
  session.commit({ type: 'checkpoint', node, revisions: [], missing: messageOf(error) });
  warnOnce(session, warningFor(error));
}

function watched(call: Call, watch: Watch, change: () => Promise<Outcome>): Promise<Outcome> {
  const { session, node, signal } = call;
  return writeLockOf(session).run(async () => {
    const changesSince = await watch().catch((error: unknown) => () => Promise.reject(error));
    signal.throwIfAborted();
    const outcome = await change().catch((error: unknown) => outcomeOfError(signal, error));
    const changes = await changesSince().catch((error: unknown) => recordMissing(call, error));
    if (!changes || !(changes.revisions.length + changes.uncopied.length)) return outcome;
    const { revisions, uncopied } = changes;
    session.commit({ type: 'checkpoint', node, revisions, uncopied: uncopied.length ? uncopied : undefined });
    return revisions.length ? { ...outcome, files: revisions.map(fileChangeOf) } : outcome;
  }, signal);
}

/**
 * Runs `change` between two snapshots of the project, while no other agent writes. Adds the files that changed to the
 * outcome, even if the work is interrupted.
 */
export function withCheckpoint(call: Call, change: () => Promise<Outcome>): Promise<Outcome> {
  const { session, signal } = call;
  const snapshots = snapshotsOf(session);
  const watch: Watch = async () => {
    const before = await unlessSetBack(session, () => snapshots.take(signal), signal);
    return async () => compare(storeOf(session), before, await snapshots.take());
  };
  return watched(call, watch, change);
}

/** The same for a change to one known file, which may be ignored by git or outside the project. */
export function withFileCheckpoint(call: Call, file: Location, change: () => Promise<Outcome>): Promise<Outcome> {
  const store = storeOf(call.session);
  const watch: Watch = async () => {
    const before = await store.keep(file.real);
    return async () => {
      const revision = { path: file.path, before, after: await store.keep(file.real) };
      return { revisions: [revision].filter(changesSomething), uncopied: [] };
    };
  };
  return watched(call, watch, change);
}
