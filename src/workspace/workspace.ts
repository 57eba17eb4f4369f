import { Snapshots } from './checkpoints/snapshots.ts';
import { Store } from './checkpoints/store.ts';
import { Semaphore } from './semaphore.ts';

/** A folder that work happens in: the user's project, or a worktree. Work in one never waits for work in another. */
export class Workspace {
  /** Held by whatever writes files here for an agent, so that each change belongs to one call. */
  readonly writeLock = new Semaphore(1);
  readonly store: Store;
  readonly snapshots: Snapshots;
  /** Why the last snapshot failed, and in which turn. Finding that out can be slow, so it is not tried again in that turn. */
  snapshotFailure?: { reason: string; turn?: string };

  constructor(
    readonly root: string,
    checkpointsFolder: string,
    /** What the journal calls it. The user's project has none. */
    readonly id?: string,
  ) {
    this.store = new Store(root, checkpointsFolder);
    this.snapshots = new Snapshots(this.store);
  }
}
