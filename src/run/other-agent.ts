// The loop for an agent that is not Wilk's own: what `runLoop` is to the model.
import { AgentError } from '../acp/errors.ts';
import type { PromptContext, PromptResult } from '../acp/prompt.ts';
import { expandMessage } from '../agent/custom/expand.ts';
import { OUT_OF_REQUESTS, OutOfRequests, carryOn, refusal, takeRequest } from '../runtime/stops.ts';
import { nextQueued, takeQueued, type UserMessage } from '../agent/user-messages.ts';
import { pauseAfter } from '../llm/retry.ts';
import { waitOut } from '../runtime/caps.ts';
import { isPatient, type Ending, type Turn } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { formatClock, formatElapsed, plural } from '../text/format.ts';

/** How often an agent is sent back to work after a refusal has ended its turn. */
const MOST_REFUSALS = 5;

/** With nobody there to try again later, a usage limit or an outage is waited out. */
async function promptPatiently(context: PromptContext, name: string): Promise<PromptResult> {
  const { promptAgent } = await import('../acp/conversation.ts');
  for (let tried = 1; ; tried++) {
    try {
      return await promptAgent(context, name);
    } catch (error) {
      if (!(error instanceof AgentError && error.kind === 'limit')) throw error;
      const { message, waitMs = 0 } = error;
      const now = Date.now();
      if (!isPatient(context)) {
        if (waitMs) error.message += ` (It resets in ${formatElapsed(waitMs)}, at ${formatClock(now + waitMs, now)}.)`;
        throw error;
      }
      const retry = { reason: message, at: now + Math.max(waitMs, pauseAfter(tried)), attempt: tried + 1 };
      await waitOut(context, context.conversation, retry);
    }
  }
}

async function deliverQueue(turn: Turn): Promise<void> {
  for (let message = takeQueued(turn); message; message = takeQueued(turn)) await expandMessage(turn, message.text);
}

/** Counts the next prompt, or returns why there may be none. */
function countPrompt({ spent, session, stepBudget }: Turn): Ending | undefined {
  if (stepBudget) return takeRequest(stepBudget) ? undefined : OUT_OF_REQUESTS;
  const { maxSteps = Infinity } = session.invocation;
  const reason = `This turn has sent ${plural(spent.requests, 'prompt')}, and --max-steps is ${maxSteps}.`;
  if (spent.requests >= maxSteps) return { status: 'stopped', stopReason: 'max_turn_requests', reason };
  spent.requests++;
  return undefined;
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
  for (let text = '', refusals = 0, cuts = 0; ;) {
    const limit = countPrompt(turn);
    if (limit) return { ...limit, text };
    await deliverQueue(turn);
    const context = { ...turn, ...terms, begun: cuts ? text : '' };
    const result = await promptPatiently(context, name).catch((error: unknown) => {
      if (!(error instanceof OutOfRequests)) throw error;
    });
    if (!result) return { ...OUT_OF_REQUESTS, text };
    const { stopReason, unheard } = result;
    text = result.text;
    if (stopReason === 'refusal') return { ...refusal(`${name} refused to go on.`, text), text };
    if (stopReason === 'max_turn_requests')
      return { status: 'stopped', stopReason, reason: `${name} reached its limit of requests.`, text };
    cuts = stopReason === 'max_tokens' ? cuts + 1 : 0;
    const cutShort = cuts && carryOn(turn, cuts);
    if (cutShort) return { ...cutShort, text };
    if (cuts) continue;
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
