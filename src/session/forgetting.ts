import type { Event } from '../protocol/events.ts';
import { dropBulk, endedBy, type Tree } from './tree.ts';

/**
 * Keeps a process that shows no tree from growing with its session: a call's row goes once it has ended. Call it after
 * whatever else reads that row. An agent's row stays for its share of the tokens, and a job's since it can be read again.
 */
export function forgetEndedRow(tree: Tree, event: Event): void {
  const row = endedBy(tree, event);
  if (!row || row.jobId !== undefined) return;
  if (row.kind === 'tool_use' || row.kind === 'operation') tree.remove(row);
  else dropBulk(row);
}
