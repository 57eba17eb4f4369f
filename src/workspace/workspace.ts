import { Snapshots } from './checkpoints/snapshots.ts';
import { Store } from './checkpoints/store.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { isAbsolute, join, relative } from 'node:path';
import { isWithin } from '../files/paths.ts';
import type { Checkout } from '../git/checkouts/checkout.ts';
import { locate, type Location } from './location.ts';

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
    readonly worktree?: Checkout,
  ) {
    this.store = new Store(root, checkpointsFolder);
    this.snapshots = new Snapshots(this.store);
  }

  /** What the journal calls it. The user's project has none. */
  get id(): string | undefined {
    return this.worktree && String(this.worktree.number);
  }

  /** The root as commands see it. A worktree may be mounted where the user's checkout is. */
  get seenRoot(): string {
    return this.worktree?.seenRoot ?? this.root;
  }

  /** Where a path that a worker names really leads. From a worktree, the user's checkout means that worktree. */
  locate(asked: string): Location {
    const { worktree } = this;
    const top = worktree && !worktree.checkouts.holdsHome && worktree.checkouts.repository.top;
    const isOfCheckout = top && isAbsolute(asked) && isWithin(top, asked) && !isWithin(worktree.top, asked);
    return locate(this.root, isOfCheckout ? join(worktree.top, relative(top, asked)) : asked);
  }
}
