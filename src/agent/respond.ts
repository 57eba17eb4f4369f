import { MAIN } from '../protocol/messages.ts';
import type { Session } from '../tools/context.ts';
import type { Ending, Turn } from './agent.ts';
import { runLoop } from './loop.ts';
import { mainAgent } from './main-agent.ts';
import { deliverQueue } from './queue.ts';

export interface Prompt {
  text: string;
  attached?: string;
}

/** SEAM: attaches `@paths`, and throws a UsageError for an unknown leading `@name`, before any turn starts. */
export async function preparePrompt(_session: Session, prompt: Prompt): Promise<Prompt> {
  return prompt;
}

/** SEAM: `@agents` and `@paths` for the input's completion. */
export async function completions(_session: Session, _prefix: string): Promise<string[]> {
  return [];
}

/** Answers a message, after whatever was still queued. With no `prompt`, the queue alone. */
export async function respond(turn: Turn, prompt?: Prompt): Promise<Ending> {
  deliverQueue(turn.session);
  if (prompt) turn.session.commit({ type: 'message', agent: MAIN, role: 'user', ...prompt });
  return runLoop(await mainAgent(turn));
}
