import type { Event } from '../protocol/events.ts';
import { isBusy, type Tree } from '../session/tree.ts';

/**
 * Drops the bulk of a row that has ended, so that an engine doesn't grow by all that its session reads and writes.
 * Only viewers show it, and the conversation has the result for as long as the model does. A job's can be read again.
 */
export function shedEndedRow(tree: Tree, event: Event): void {
  const row = event.type === 'node' && !isBusy(event) ? tree.nodes.get(event.id) : undefined;
  if (!row || row.jobId !== undefined) return;
  for (const field of ['result', 'detail', 'toolArgs', 'command', 'answers'] as const) row[field] &&= undefined;
}
