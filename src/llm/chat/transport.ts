import type { ChatCompletionCreateParamsStreaming, ChatCompletionMessageParam } from 'openai/resources';
import type { Message } from '../../protocol/messages.ts';
import { carriedFor, historyOf, toolChoiceOf } from '../history.ts';
import { listOf } from '../loose.ts';
import type { ModelRequest, Transport } from '../transport.ts';
import { ChatReader } from './reader.ts';

/** Mistral refuses a user's message straight after a call's result. */
const BRIDGE: ChatCompletionMessageParam = { role: 'assistant', content: '(I have the results.)' };

function toParam(message: Message, request: ModelRequest): ChatCompletionMessageParam {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  const { quirks } = request;
  const { calls: onCalls, ...reasoning } = carriedFor(request, message);
  const calls = message.calls.map(({ id, ...call }, index) => ({
    id,
    type: 'function' as const,
    function: call,
    ...listOf(onCalls)[index],
  }));
  return {
    role: 'assistant',
    content: quirks.has('noEmptyText') && calls.length && !message.text.trim() ? null : message.text,
    tool_calls: calls.length ? calls : undefined,
    ...(quirks.has('needsReasoning') && { reasoning_content: '' }),
    ...(!quirks.has('noReasoningBack') && reasoning),
  };
}

/** Nothing optional is sent unasked: each such field is refused by some server. */
function bodyFor(request: ModelRequest): ChatCompletionCreateParamsStreaming {
  const { model, tools, effort, quirks } = request;
  const { system, messages } = historyOf(request);
  const params: ChatCompletionMessageParam[] = system ? [{ role: 'system', content: system }] : [];
  for (const message of messages) {
    if (message.role === 'user' && params.at(-1)?.role === 'tool') params.push(BRIDGE);
    params.push(toParam(message, request));
  }
  return {
    model,
    stream: true,
    stream_options: quirks.has('noStreamOptions') ? undefined : { include_usage: true },
    reasoning_effort: effort as ChatCompletionCreateParamsStreaming['reasoning_effort'],
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    tool_choice: toolChoiceOf(request),
    messages: params,
  };
}

export const chat: Transport = {
  send: (client, request, signal) => client.chat.completions.create(bodyFor(request), { signal }).asResponse(),
  reader: (onDelta) => new ChatReader(onDelta),
};
