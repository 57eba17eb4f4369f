import { MAIN } from '../protocol/main-agent.ts';
import type { Session } from '../tools/context.ts';
import type { Ending, Turn } from './agent.ts';
import { attachPaths } from './attachments.ts';
import { runLoop } from './loop.ts';
import { mainAgent } from './main-agent.ts';
import { addressOf, beginsWithName, type Address } from './mentions.ts';
import { runNamedAgents } from './named-agents.ts';
import { hasSteering, takeQueued, type UserMessage } from './queue.ts';
import { loadRoster } from './roster/roster.ts';

/** Throws a UsageError for an unknown `@name`, which lets a message be refused before it starts a turn. */
export async function readAddress({ cwd }: Session, text: string): Promise<Address> {
  return beginsWithName(text) ? addressOf(text, await loadRoster(cwd), cwd) : { agents: [], job: text };
}

/** Answers a message, after whatever an interrupted turn left queued. With no `prompt`, the oldest queued one. */
export async function respond(turn: Turn, prompt?: UserMessage): Promise<Ending> {
  const { session } = turn;
  // Messages are recorded before anything can fail or wait: the user sees them at once, and none is answered twice.
  const earlier: string[] = [];
  if (prompt) {
    while (hasSteering(session)) earlier.push(takeQueued(session)?.text ?? '');
    session.commit({ type: 'message', agent: MAIN, role: 'user', ...prompt });
  }
  const { text = '', attached } = prompt ?? takeQueued(session) ?? {};

  const { agents, job } = await readAddress(session, text);
  const main = await mainAgent(turn);
  const files = await attachPaths(main, [...earlier, job].join('\n'));
  if (!agents.length) return runLoop(main);
  return runNamedAgents(main, agents, [job, attached, files].filter(Boolean).join('\n\n'));
}
