import type { TurnFacts, TurnStatus } from '../protocol/events.ts';
import type { Usage } from '../protocol/messages.ts';
import type { FileChange, NodeStatus } from '../protocol/nodes.ts';
import type { MarkCounts } from './step-marks.ts';
import type { TreeNode } from './tree.ts';

export interface RecordedTurn extends TurnFacts {
  node: TreeNode;
  status: TurnStatus;
  files: Map<string, FileChange['change']>;
  usage: Usage;
  /** The main agent's last words in this turn. Only the newest turn keeps them, so that memory stays flat. */
  reply: string;
  /** A step that failed in an earlier turn does not fail a turn that left the plan alone. */
  touchedPlan?: boolean;
  /** How the steps stood when it ended, if it touched the plan. */
  marks?: MarkCounts;
}

/** Nodes have no `stopped` status, so the tree shows such a turn as interrupted. */
export function nodeStatusOf(status: TurnStatus): NodeStatus {
  return status === 'stopped' ? 'interrupted' : status;
}

/** Keeps the net effect: a file that is made and then edited was created, and one made and removed never was. */
export function noteFiles(files: RecordedTurn['files'], changes: readonly FileChange[]): void {
  for (const { path, change } of changes) {
    const before = files.get(path);
    if (before === 'created' && change === 'deleted') files.delete(path);
    else if (before === 'deleted' && change === 'created') files.set(path, 'modified');
    else if (before !== 'created') files.set(path, change);
  }
}

export function noUsage(): Usage {
  return { input: 0, output: 0, cached: 0 };
}

export function addUsage(total: Usage, { input, output, cached, cost }: Usage): void {
  total.input += input;
  total.output += output;
  total.cached += cached;
  if (cost !== undefined) total.cost = (total.cost ?? 0) + cost;
}
