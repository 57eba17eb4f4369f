import { Filtered } from '../llm/model.ts';
import { CapReached } from '../runtime/caps.ts';
import type { Ending } from '../runtime/context.ts';
import { OUT_OF_REQUESTS, OutOfRequests, carryOn, refusal } from '../runtime/stops.ts';
import type { Agent } from './agent.ts';
import { runCalls } from './calls.ts';
import { tellFolderRules } from './instructions.ts';
import { deliverQueue, isSteered } from './user-messages.ts';
import { requestReply } from './request.ts';
import { runProposedCommands } from './run-lines.ts';
import { RunawayGuard } from './runaway.ts';

/** For a request that could not be made. Throws any other error again. */
function endingOf(error: unknown): Ending {
  if (error instanceof OutOfRequests) return OUT_OF_REQUESTS;
  if (error instanceof CapReached) return { status: 'stopped', reason: error.message };
  if (error instanceof Filtered) return refusal(error.message);
  throw error;
}

/** Asks the model, does what it says, and asks again, until it has nothing more to do. `text` is its last reply. */
export async function runLoop(agent: Agent): Promise<Ending & { text: string }> {
  const guard = new RunawayGuard(agent);
  for (let text = '', begun = '', cuts = 0; ;) {
    agent.signal.throwIfAborted();
    const stop = await guard.beforeRequest();
    if (stop) return { ...stop, text };
    if (isSteered(agent)) await deliverQueue(agent);
    await tellFolderRules(agent);

    const reply = await requestReply(agent, begun.trim() !== '').catch(endingOf);
    if ('status' in reply) return { ...reply, text };
    text = begun + reply.text;
    if (reply.stoppedBy === 'refusal') return { ...refusal('The model refused.', reply.text), text };
    if (reply.stoppedBy === 'filter') return { ...refusal("The server's content filter stopped the reply."), text };
    cuts = reply.stoppedBy ? cuts + 1 : 0;
    // A cut reply is read once it is whole, since a plan's fence may span its parts.
    begun = cuts && !reply.calls.length ? text : '';
    const needsAnswer = !begun && (await agent.hooks?.afterReply(agent, text));
    const results = [...(await runCalls(agent, reply.calls)), ...(await runProposedCommands(agent, reply))];
    guard.note(results, text);
    agent.signal.throwIfAborted();
    const isOver = !results.length && !needsAnswer && !cuts;
    // A message that comes as a step ends is for the next one.
    if (agent.hooks?.isFinished(agent) || (isOver && !isSteered(agent))) return { status: 'completed', text };
    const cutShort = cuts && carryOn(agent, cuts);
    if (cutShort) return { ...cutShort, text };
  }
}
