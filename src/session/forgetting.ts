import type { Event } from '../protocol/events.ts';
import { dropBulk, endedBy, type Tree } from './tree.ts';

/**
 * Keeps a process that shows no tree from growing with its session: a call's node goes once it has ended. Call it after
 * whatever else reads that node. An agent's node stays for its share of the tokens, and a job's since it can be read again.
 */
export function forgetEndedNode(tree: Tree, event: Event): void {
  const node = endedBy(tree, event);
  if (!node || node.jobId !== undefined) return;
  if (node.kind === 'tool_use' || node.kind === 'operation') tree.remove(node);
  else dropBulk(node);
}
