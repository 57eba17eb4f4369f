import { callEngine } from '../../client/connection.ts';
import { findSession } from '../../journal/catalogue.ts';
import { expandedTree } from '../../report/expanded-tree.ts';
import { sanitise } from '../../text/sanitise.ts';
import { loadView } from '../load-view.ts';

export async function expandTasks(name: string): Promise<void> {
  const { id } = findSession(name, process.cwd());
  // First, since a reader such as `head` may end this process in mid-print.
  const reply = await callEngine(id, { type: 'expand_all' });
  if (reply?.ok === false) process.stderr.write(`No dashboard was expanded. ${sanitise(reply.text)}\n`);
  process.stdout.write(expandedTree((await loadView(id)).state.tree.roots));
}
