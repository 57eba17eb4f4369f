import type { Agent } from './agent.ts';
import type { Done } from './calls.ts';
import type { ModelReply } from './request.ts';

/** SEAM: runs the reply's `run:` lines, and commits a note with their results. */
export async function runProposedCommands(_agent: Agent, _reply: ModelReply): Promise<Done[]> {
  return [];
}
