import type { ReasoningEffort } from 'openai/resources';
import type { ResponseCreateParamsStreaming, ResponseInputItem } from 'openai/resources/responses/responses';
import type { Message } from '../../protocol/messages.ts';
import { carriedFor, historyOf, toolChoiceOf } from '../history.ts';
import { listOf } from '../loose.ts';
import type { ModelRequest, Transport } from '../transport.ts';
import { ResponsesReader } from './reader.ts';

function toItems(message: Message, request: ModelRequest): object[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
  const { reasoning, phase } = carriedFor(request, message);
  const words = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: message.text }], phase };
  return [
    ...(request.quirks.has('noEncryptedReasoning') ? [] : listOf(reasoning)),
    ...(message.text ? [words] : []),
    ...message.calls.map(({ id, ...call }) => ({ type: 'function_call', call_id: id, ...call })),
  ];
}

/** Stateless: the server stores nothing, and reasoning travels with the conversation, encrypted. */
function bodyFor(request: ModelRequest): ResponseCreateParamsStreaming {
  const { model, tools, effort, quirks } = request;
  const { system, messages } = historyOf(request);
  const summary = quirks.has('noReasoningSummary') ? undefined : 'auto';
  return {
    model,
    stream: true,
    store: false,
    include: quirks.has('noEncryptedReasoning') ? undefined : ['reasoning.encrypted_content'],
    reasoning: effort ? { effort: effort as ReasoningEffort, summary } : undefined,
    // Strict, which is the default here, would make every optional argument a required one.
    tools: tools.length ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
    tool_choice: toolChoiceOf(request),
    instructions: system || undefined,
    input: messages.flatMap((message) => toItems(message, request)) as ResponseInputItem[],
  };
}

export const responses: Transport = {
  send: (client, request, signal) => client.post('/responses', { body: bodyFor(request), signal }).asResponse(),
  reader: (onDelta) => new ResponsesReader(onDelta),
};
