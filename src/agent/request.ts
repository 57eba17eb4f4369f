import OpenAI from 'openai';
import * as z from 'zod';
import type { ToolCall } from '../protocol/messages.ts';
import type { Agent } from './agent.ts';
import { systemPrompt } from './prompt.ts';

export interface ModelReply {
  text: string;
  calls: ToolCall[];
}

/** Gets the agent's next reply, and commits it with its usage. */
export async function requestReply(agent: Agent): Promise<ModelReply> {
  const { session, signal } = agent;
  const { settings, env } = session.invocation;
  if (!settings.model) throw new Error('No model is set. Set OPENAI_MODEL.');
  const client = new OpenAI({ baseURL: settings.base_url, apiKey: env[settings.api_key_env] ?? 'none' });
  const history = session.conversations.messagesOf(agent.id).map((message): OpenAI.ChatCompletionMessageParam => {
    if (message.role === 'user') return { role: 'user', content: message.text };
    if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
    const calls = message.calls.map(({ id, ...call }) => ({ id, type: 'function' as const, function: call }));
    return { role: 'assistant', content: message.text, tool_calls: calls.length ? calls : undefined };
  });
  const tools = agent.tools.map(({ name, description, schema, parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters: parameters ?? z.toJSONSchema(schema, { io: 'input' }) },
  }));
  const messages = [{ role: 'system' as const, content: systemPrompt(agent, true) }, ...history];
  session.live({ type: 'request', agent: agent.id, since: Date.now() });
  const reply: ModelReply = { text: '', calls: [] };
  for await (const chunk of await client.chat.completions.create(
    { model: settings.model, messages, tools, stream: true },
    { signal },
  )) {
    const { content, tool_calls: fragments = [] } = chunk.choices[0]?.delta ?? {};
    reply.text += content ?? '';
    if (content) session.live({ type: 'delta', agent: agent.id, text: content, reasoning: '' });
    for (const { index, id = '', function: part } of fragments) {
      (reply.calls[index] ??= { id, name: part?.name ?? '', arguments: '' }).arguments += part?.arguments ?? '';
    }
    if (chunk.usage) {
      const usage = { input: chunk.usage.prompt_tokens, output: chunk.usage.completion_tokens, cached: 0 };
      session.commit({ type: 'usage', agent: agent.id, usage, window: settings.context_window });
    }
  }
  session.commit({ type: 'message', agent: agent.id, role: 'assistant', ...reply });
  return reply;
}
