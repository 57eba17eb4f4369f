import { isLead } from '../protocol/conversations.ts';
import type { Session, WorkContext } from '../runtime/context.ts';
import type { Agent } from './agent.ts';
import { attachPaths } from './attachments.ts';
import { beginsWithName } from './mentions.ts';

export interface UserMessage {
  text: string;
  attached?: string;
}

/** Moves the oldest queued message into the conversation. */
export function takeQueued({ session, conversation }: WorkContext): UserMessage | undefined {
  const [entry] = session.state.queue;
  if (!entry) return undefined;
  const { seq, text, attached } = entry;
  session.commit({ type: 'message', agent: conversation, role: 'user', text, attached });
  session.commit({ type: 'unqueued', entry: seq });
  return { text, attached };
}

/** A queued message steers the turn under way, unless it is for agents: then it waits for a turn of its own. */
export function hasSteering({ state }: Session): boolean {
  const [next] = state.queue;
  return next !== undefined && !beginsWithName(next.text);
}

export function isSteered(agent: Agent): boolean {
  return isLead(agent.conversation) && hasSteering(agent.session);
}

/** Moves what the user typed during the turn into the conversation. */
export async function deliverQueue(main: Agent): Promise<void> {
  while (isSteered(main) && !main.signal.aborted) await attachPaths(main, takeQueued(main)?.text ?? '');
}
