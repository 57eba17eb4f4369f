import { portableId } from '../llm/history.ts';
import { Overflow, type Model } from '../llm/model.ts';
import type { Prompt, Completion } from '../llm/transport.ts';
import type { ToolCall } from '../protocol/messages.ts';
import { warn } from '../runtime/notices.ts';
import { messageOf } from '../text/errors.ts';
import type { Agent } from './agent.ts';
import { compact } from './context/compact.ts';
import { meterFor, type Meter } from './context/meter.ts';
import { holdBackAllTools, holdBackRefusedTools } from './offered-tools.ts';
import { promptFor } from './prompt.ts';
import { modelFor, streamReply, withCost } from './model.ts';
import { OutOfRequests, takeRequest } from '../runtime/stops.ts';

const COMPACTIONS_FOR_ONE_REQUEST = 3;
const NO_ROOM_FOR_TOOLS = 'Their list leaves no room in the context window.';

export type ModelReply = Pick<Completion, 'text' | 'calls' | 'stoppedBy'>;

/** Some servers give no id, or the same one every time. */
function withUniqueIds({ session, conversation }: Agent, calls: ToolCall[], { messages }: Prompt): ToolCall[] {
  return calls.map((call, index) => {
    const isTaken =
      calls.findIndex(({ id }) => id === call.id) < index ||
      messages.some((message) => message.role === 'tool' && message.callId === call.id);
    return call.id && !isTaken ? call : { ...call, id: portableId(`${conversation} ${session.state.seq} ${index}`) };
  });
}

async function commitReply(
  agent: Agent,
  model: Model,
  meter: Meter,
  sent: Prompt,
  reply: Completion & { continues: boolean },
): Promise<ModelReply> {
  const { session } = agent;
  const { text, reasoning, stoppedBy } = reply;
  // Ollama knows its window only once the model has answered.
  meter.given ??= await model.window();
  const counts = meter.measure(sent, reply, (warning) => warn(session, warning));
  const usage = await withCost(model, counts);
  const isRefused = stoppedBy === 'filter' || stoppedBy === 'refusal';
  const calls = isRefused ? [] : withUniqueIds(agent, reply.calls, sent);
  session.commit({
    type: 'message',
    agent: agent.conversation,
    role: 'assistant',
    text,
    reasoning: reasoning.trim() || undefined,
    calls,
    continues: reply.continues || undefined,
    carried: isRefused ? undefined : reply.providerData && { server: model.origin, fields: reply.providerData },
  });
  session.commit({ type: 'usage', agent: agent.conversation, usage, model: model.name, window: meter.window });
  if (stoppedBy === 'length') warn(session, "The reply was cut off at the model's output or context limit.");
  else if (!stoppedBy && !text.trim() && !calls.length) warn(session, 'The model gave an empty reply.');
  return { text, calls, stoppedBy };
}

/** What the user saw arrive before an interrupt stays in the conversation. */
function keepStreamed({ session, conversation: id }: Agent): void {
  const { text = '', reasoning = '' } = session.state.live.replies.get(id) ?? {};
  if (text.trim())
    session.commit({ type: 'message', agent: id, role: 'assistant', text, reasoning: reasoning || undefined });
}

/**
 * Gets the agent's next reply, and commits it with its usage. Compacts first, if the conversation would not fit. With
 * `continues`, it is the rest of a reply that was cut off.
 */
export async function requestReply(agent: Agent, continues: boolean): Promise<ModelReply> {
  const model = await modelFor(agent);
  let sent = promptFor(agent, model);
  const meter = await meterFor(agent, model, sent);
  if (!meter.hasBudgetFor(sent) && holdBackAllTools(agent, NO_ROOM_FOR_TOOLS)) sent = promptFor(agent, model);
  if (meter.isNearlyFull(sent))
    await compact(agent, { model, meter, budget: meter.budgetFor(sent), cause: 'nearly_full' });

  for (let compactions = 0; ;) {
    if (!takeRequest(agent.stepBudget)) throw new OutOfRequests();
    try {
      const prompt = (hasTools: boolean): Prompt => (sent = promptFor(agent, model, hasTools));
      const reply = await streamReply(agent, agent.conversation, model, prompt);
      return await commitReply(agent, model, meter, sent, { ...reply, continues });
    } catch (error) {
      if (agent.signal.aborted) keepStreamed(agent);
      else if (!(error instanceof Overflow) && holdBackRefusedTools(agent, messageOf(error))) continue;
      if (!(error instanceof Overflow) || compactions++ === COMPACTIONS_FOR_ONE_REQUEST) throw error;
      const budget = meter.overflowed(sent, error.window);
      if (budget) await compact(agent, { model, meter, budget, cause: 'overflow' });
      else if (!holdBackAllTools(agent, NO_ROOM_FOR_TOOLS)) throw error;
    }
  }
}
