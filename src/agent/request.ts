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

const COMPACTIONS_FOR_ONE_REQUEST = 3;
const NO_ROOM_FOR_TOOLS = 'Their list leaves no room in the context window.';
const REPLY_WARNINGS = {
  length: "The reply was cut off at the model's output or context limit.",
  filter: "The server's content filter stopped the reply.",
  empty: 'The model gave an empty reply.',
};

export interface ModelReply {
  text: string;
  calls: ToolCall[];
}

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
  reply: Completion,
): Promise<ModelReply> {
  const { session } = agent;
  const { text, reasoning, stoppedBy } = reply;
  // Ollama knows its window only once the model has answered.
  meter.given ??= await model.window();
  const counts = meter.measure(sent, reply, (warning) => warn(session, warning));
  const usage = await withCost(model, counts);
  const calls = withUniqueIds(agent, reply.calls, sent);
  session.commit({
    type: 'message',
    agent: agent.conversation,
    role: 'assistant',
    text,
    reasoning: reasoning.trim() || undefined,
    calls,
    carried: reply.providerData && { server: model.origin, fields: reply.providerData },
  });
  session.commit({ type: 'usage', agent: agent.conversation, usage, model: model.name, window: meter.window });
  if (stoppedBy) warn(session, REPLY_WARNINGS[stoppedBy]);
  else if (!text.trim() && !calls.length) warn(session, REPLY_WARNINGS.empty);
  // A line that was cut off is dropped, since half of a command may do something else than the whole.
  return { text: stoppedBy ? text.slice(0, Math.max(0, text.lastIndexOf('\n'))) : text, calls };
}

/** What the user saw arrive before an interrupt stays in the conversation. */
function keepStreamed({ session, conversation: id }: Agent): void {
  const { text = '', reasoning = '' } = session.state.live.replies.get(id) ?? {};
  if (text.trim())
    session.commit({ type: 'message', agent: id, role: 'assistant', text, reasoning: reasoning || undefined });
}

/** Gets the agent's next reply, and commits it with its usage. Compacts first, if the conversation would not fit. */
export async function requestReply(agent: Agent): Promise<ModelReply> {
  const model = await modelFor(agent);
  let sent = promptFor(agent, model);
  const meter = await meterFor(agent, model, sent);
  if (!meter.hasBudgetFor(sent) && holdBackAllTools(agent, NO_ROOM_FOR_TOOLS)) sent = promptFor(agent, model);
  if (meter.isNearlyFull(sent))
    await compact(agent, { model, meter, budget: meter.budgetFor(sent), cause: 'nearly_full' });

  for (let compactions = 0; ;) {
    try {
      const prompt = (hasTools: boolean): Prompt => (sent = promptFor(agent, model, hasTools));
      const reply = await streamReply(agent, agent.conversation, model, prompt);
      return await commitReply(agent, model, meter, sent, reply);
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
