import type { Ending, Session, Turn } from '../runtime/context.ts';
import type { AgentHooks } from './agent.ts';
import { commandCalledBy } from './custom/commands.ts';
import { expandMessage } from './custom/expand.ts';
import { attachPaths, hasSteering, takeQueued, type UserMessage } from './user-messages.ts';
import { runLoop } from './loop.ts';
import { leadAgent } from './lead-agent.ts';
import { addresseesOf, beginsWithName, type Addressees } from './mentions.ts';
import { runNamedAgents } from './named-agents.ts';
import { loadRoster } from './roster/roster.ts';

/** Throws a UsageError for an unknown `@name` or a broken `/name`, so that a message is refused before it starts a turn. */
export async function readAddressees({ project: { root } }: Session, text: string): Promise<Addressees> {
  await commandCalledBy(text, root);
  return beginsWithName(text) ? addresseesOf(text, await loadRoster(root), root) : { agents: [], job: text };
}

/** Answers a message, after whatever an interrupted turn left queued. With no `prompt`, the oldest queued one. */
export async function respond(turn: Turn, hooks: AgentHooks, prompt?: UserMessage): Promise<Ending> {
  const { session } = turn;
  // Messages are recorded before anything can fail or wait: the user sees them at once, and none is answered twice.
  const earlier: string[] = [];
  if (prompt) {
    while (hasSteering(turn)) earlier.push(takeQueued(turn)?.text ?? '');
    session.commit({ type: 'message', agent: turn.conversation, role: 'user', ...prompt });
  }
  const { text = '', attached } = prompt ?? takeQueued(turn) ?? {};

  const { agents, job } = await readAddressees(session, text);
  const lead = await leadAgent(turn, hooks);
  const expanded: string[] = [];
  for (const message of earlier) expanded.push(await expandMessage(lead, message));
  expanded.push(agents.length ? job : await expandMessage(lead, job));
  const files = await attachPaths(lead, expanded.join('\n'));
  if (!agents.length) return runLoop(lead);
  return runNamedAgents(lead, agents, { ...files, text: [job, attached, files.text].filter(Boolean).join('\n\n') });
}
