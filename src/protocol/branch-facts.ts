import type { StepFacts } from '../plan/model.ts';

export type Merge = 'ready' | 'conflicts' | 'merged';

/** Where git and the journal differ on a step. A `removed` one was dropped by a reset or a rebase. */
export type StepCorrection =
  | { is: 'reverted' | 'removed' }
  | { is: 'moved'; commit: string; isAccepted?: boolean }
  | { is: 'landed'; commit: string; note?: string; facts: StepFacts };

/** What git says of a session's branch at one moment. It is never recorded. */
export interface BranchFacts {
  /** The branch that it is to be merged into. */
  base?: string;
  exists: boolean;
  /** Its last known commit, if the repository still has that. */
  tip?: string;
  /** Absent if it has no work, or was deleted unmerged. */
  merge?: Merge;
  /** The paths in conflict. */
  conflicts: string[];
  /** Whether somebody has changed it since the session's checks ran. */
  hasMoved: boolean;
  /** The checks that have been seen to pass and to fail on its files. Absent while that has not been recorded. */
  checks?: Record<'passed' | 'failed', string[]>;
  /** Whether `wilk reply` and `wilk land` take it with no name given. */
  isDefault: boolean;
  /** By step id. */
  steps: Record<string, StepCorrection>;
  /** The subjects of its commits that belong to no step of the plan: the user's, a prompt's, or an earlier reply's. */
  others: string[];
  /** The branches of kept work that have been deleted. */
  deleted: string[];
}
