import { MAIN } from '../../protocol/messages.ts';
import type { Agent } from '../agent.ts';

// Most replies have none, and needn't load the Markdown parser to find that out.
const MAY_HOLD_FENCE = /(?:```|~~~)[ \t]*plan\b/i;

/** Applies a reply's `plan` fence. True if it left the model a note that needs a further request. */
export async function applyPlanFences(agent: Agent, text: string): Promise<boolean> {
  if (agent.id !== MAIN || !MAY_HOLD_FENCE.test(text)) return false;
  return (await import('./apply-fence.ts')).applyFence(agent, text);
}
