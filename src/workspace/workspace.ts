import { Snapshots } from './checkpoints/snapshots.ts';
import { Store } from './checkpoints/store.ts';
import { Semaphore } from '../exec/semaphore.ts';

export interface WorktreeDetails {
  /** What the journal calls it. */
  id: string;
  /** The worktree's own root, which is above the workspace's for a project in a subfolder of its repository. */
  top: string;
  /** The user's git directory, which git commands in the worktree read. */
  gitFolder: string;
  /** Added to every command's environment. */
  env: Record<string, string>;
}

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
    readonly worktree?: WorktreeDetails,
  ) {
    this.store = new Store(root, checkpointsFolder);
    this.snapshots = new Snapshots(this.store);
  }
}
