// The loop for an agent that is not Wilk's own: what `runLoop` is to the model.
import { AgentError } from '../acp/errors.ts';
import type { PromptContext, PromptResult } from '../acp/prompt.ts';
import { expandMessage } from '../agent/custom/expand.ts';
import { nextQueued, takeQueued, type UserMessage } from '../agent/user-messages.ts';
import { pauseAfter } from '../llm/retry.ts';
import { CapReached, waitOut } from '../runtime/caps.ts';
import type { Ending, Turn } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { plural } from '../text/format.ts';

/** How often an agent is sent back to work after a refusal has ended its turn. */
const MOST_REFUSALS = 5;

const CUT_SHORT: Partial<Record<PromptResult['stopReason'], string>> = {
  max_tokens: 'reached its limit of tokens',
  max_turn_requests: 'reached its limit of requests',
  refusal: 'refused to go on',
};

/** With nobody there to try again later, a usage limit or an outage is waited out. */
async function promptPatiently(context: PromptContext, name: string): Promise<PromptResult> {
  const { promptAgent } = await import('../acp/conversation.ts');
  for (let tried = 1; ; tried++) {
    try {
      return await promptAgent(context, name);
    } catch (error) {
      if (!(error instanceof AgentError && error.kind === 'limit' && context.session.invocation.unattended))
        throw error;
      const retry = { reason: error.message, at: Date.now() + pauseAfter(tried), attempt: tried + 1 };
      await waitOut(context, context.conversation, retry);
    }
  }
}

async function deliverQueue(turn: Turn): Promise<void> {
  for (let message = takeQueued(turn); message; message = takeQueued(turn)) await expandMessage(turn, message.text);
}

function countPrompt({ spent, session }: Turn): void {
  const { maxSteps = Infinity } = session.invocation;
  if (spent.requests >= maxSteps)
    throw new CapReached(`This turn has sent ${plural(spent.requests, 'prompt')}, and --max-steps is ${maxSteps}.`);
  spent.requests++;
}

/**
 * Prompts the agent until it has heard and answered all that is in the conversation, and all that the user has typed
 * meanwhile. `text` is its last reply. `terms` may say where its calls go in the tree.
 */
export async function runOtherAgent(
  turn: Turn,
  name: string,
  terms: Partial<PromptContext> = {},
): Promise<Ending & { text: string }> {
  for (let refusals = 0; ;) {
    countPrompt(turn);
    await deliverQueue(turn);
    const { stopReason, text, unheard } = await promptPatiently({ ...turn, ...terms }, name);
    const cutShort = CUT_SHORT[stopReason];
    if (cutShort) return { status: 'stopped', reason: `${name} ${cutShort}.`, text };
    if (unheard === 'answer' || (unheard === 'refusal' && ++refusals <= MOST_REFUSALS) || nextQueued(turn)) continue;
    if (stopReason !== 'cancelled') return { status: 'completed', text };
    return { status: 'stopped', reason: `${name} was stopped before it finished.`, text };
  }
}

/** Answers a message, after whatever an interrupted turn left queued. */
export async function converseWith(turn: Turn, name: string, prompt?: UserMessage): Promise<Ending> {
  if (nextQueued(turn)) await deliverQueue(turn);
  if (prompt) {
    turn.session.commit({ type: 'message', agent: turn.conversation, role: 'user', ...prompt });
    await expandMessage(turn, prompt.text);
  }
  if (turn.session.invocation.unattended) tellModel(turn, 'Nobody is there to answer questions.');
  return runOtherAgent(turn, name);
}
