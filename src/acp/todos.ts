import type { PlanEntry } from '@agentclientprotocol/sdk';
import type { WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import { oneLine } from '../text/sanitise.ts';

const MOST_SHOWN = 200;
const STATUSES = { pending: 'TODO', in_progress: 'IN_PROGRESS', completed: 'COMPLETED' } as const;
const MARKERS = { pending: '[ ]', in_progress: '[*]', completed: '[x]' };

/**
 * Shows an agent's own to-do list, whose ticks are claims that no check stands behind. It gets a node, and also the
 * plan pane, unless the session has a real plan.
 */
export async function showTodos(context: WorkContext, agent: string, all: PlanEntry[]): Promise<void> {
  const { session } = context;
  const entries = all.slice(0, MOST_SHOWN).map(({ content, status }) => ({ text: oneLine(content), status }));
  const { plan } = session.state;
  const title = `${agent}'s own to-dos`;
  if (entries.length && (!plan || (!plan.source && plan.tasks.every((task) => task.title === title)))) {
    const steps = entries.map(({ text, status }) => ({ text, status: STATUSES[status] }));
    session.commit({ type: 'load_plan', draft: { tasks: [{ text: title, steps }] } });
  }
  const done = all.filter(({ status }) => status === 'completed').length;
  const current = entries.find(({ status }) => status === 'in_progress');
  await runNode(context, { kind: 'operation', name: `Todos(${agent})` }, async () => ({
    summary: `claims ${done} of ${all.length} done${current ? ` · now: ${current.text}` : ''}`,
    result: entries.map(({ text, status }) => `${MARKERS[status]} ${text}`).join('\n'),
  }));
}
