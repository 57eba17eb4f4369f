// Kept apart from the schemas, so that a viewer's first frame doesn't wait for zod to load.

/** The id of the user's own conversation. A delegated agent's is the id of its node. */
export const MAIN = 'main';

/** The `agent` of a message that came from a memory file. The model gets it as part of the main conversation. */
export const MEMORY = 'memory';

/** The id for a conversation that a worker starts afresh. `seq` makes it unique. */
export function workerConversation(seq: number): string {
  return `${MAIN}-${seq}`;
}

/** Whether a conversation speaks to the user, as the main one and a worker's do. A delegated agent reports to its caller. */
export function isLead(conversation: string): boolean {
  return conversation.startsWith(MAIN);
}
