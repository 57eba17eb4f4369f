import type { Archive } from '../../client/archive.ts';
import type { LoggedView } from '../../client/view.ts';
import type { Settings } from '../../config/settings.ts';
import type { BranchFacts } from '../../protocol/branch-facts.ts';
import type { TreeNode } from '../../session/tree.ts';

/** What the presenters read. */
export interface PaneContext {
  view: LoggedView;
  archive: Archive;
  settings: Settings;
  /** What git last said of the session's branch. A replay has none. */
  facts?: BranchFacts;
  /** The session's clock, which in a replay is not the wall's. */
  now(): number;
}

/** What the keys that act on a selected item need to know of it. */
export interface Selection {
  /** What is searched and copied. */
  text: string;
  file?: string;
  node?: TreeNode;
  /** A plan step, or a task without steps. */
  stepId?: string;
  /** The same in the report, where it can be looked into but not ticked. */
  reportedStep?: string;
}
