import { MAIN } from '../../protocol/main-agent.ts';
import type { Agent } from '../agent.ts';

// Most replies have none, and needn't load the Markdown parser to find that out.
const MAY_HOLD_FENCE = /(?:```|~~~)[ \t]*plan\b/i;

/**
 * Takes in what the model wrote of the plan without its tool: a reply's `plan` fence, and ticks in the plan's file.
 * True if that left it a note that needs a further request.
 */
export async function takeInPlanChanges(agent: Agent, text: string): Promise<boolean> {
  if (agent.id !== MAIN) return false;
  try {
    const { source } = agent.session.state.plan ?? {};
    const ofFile =
      source?.save === true && (await (await import('./late-ticks.ts')).claimLateTicks(agent, source.path));
    const ofFence = MAY_HOLD_FENCE.test(text) && (await (await import('./apply-fence.ts')).applyFence(agent, text));
    return ofFile || ofFence;
  } catch (error) {
    // The reply's calls still need their results, and the loop ends the turn after that.
    if (agent.signal.aborted) return false;
    throw error;
  }
}
