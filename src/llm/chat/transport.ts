import type { Message } from '../../protocol/messages.ts';
import { CACHE_MARK, cacheMarksOf, withCacheMark } from '../caching.ts';
import { fieldListOf, type Fields } from '../fields.ts';
import { dataUrlOf, providerDataFor, historyOf, toolChoiceOf } from '../history.ts';
import type { ModelRequest, Transport } from '../transport.ts';
import { ChatReader } from './reader.ts';

/** Wider than the SDK's type, since other servers add fields and parts of their own. */
interface Param extends Fields {
  role: Message['role'] | 'system';
  content: string | object[] | null;
}

/** Mistral refuses a user's message straight after a call's result. */
const FILLER_REPLY = '(I have the results.)';
/** What Google documents for a call that no Gemini made. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

const textParts = (text: string): object[] => (text ? [{ type: 'text', text }] : []);

function assistantParam(message: Extract<Message, { role: 'assistant' }>, request: ModelRequest): Param {
  const { quirks } = request;
  const { calls: onCalls, ...returned } = providerDataFor(request, message);
  const { thinking, ...reasoning }: Fields = quirks.has('noReasoningBack') ? {} : returned;
  const calls = message.calls.map(({ id, ...call }, index) => ({
    id,
    type: 'function',
    function: call,
    ...(quirks.has('needsSignature') && !index && NO_SIGNATURE),
    ...fieldListOf(onCalls)[index],
  }));
  const text = quirks.has('noEmptyText') && calls.length && !message.text.trim() ? null : message.text;
  return {
    role: 'assistant',
    content:
      typeof thinking === 'string'
        ? [{ type: 'thinking', thinking: textParts(thinking) }, ...textParts(message.text)]
        : text,
    tool_calls: calls.length ? calls : undefined,
    ...(quirks.has('needsReasoning') && { reasoning_content: '' }),
    ...reasoning,
  };
}

function toParam(message: Message, request: ModelRequest): Param {
  if (message.role === 'assistant') return assistantParam(message, request);
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  const { text, images = [] } = message;
  const parts = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrlOf(request, image) } }));
  return { role: 'user', content: parts.length ? [...textParts(text), ...parts] : text };
}

/** Marks the system prompt and, if marks move, where this request and the one before end. */
function markForCache(params: Param[], areMoving: boolean): void {
  const ends = params.filter(
    ({ role }, index) => role !== 'assistant' && (params[index + 1]?.role ?? 'assistant') === 'assistant',
  );
  for (const param of [...params.filter(({ role }) => role === 'system'), ...(areMoving ? ends.slice(-2) : [])]) {
    const { content } = param;
    if (content) param.content = withCacheMark(typeof content === 'string' ? textParts(content) : content);
  }
}

/** Nothing optional is sent unasked: each such field is refused by some server. */
function bodyFor(request: ModelRequest): object {
  const { model, tools, effort, quirks } = request;
  const { system, messages } = historyOf(request);
  const params: Param[] = system ? [{ role: 'system', content: system }] : [];
  for (const message of messages) {
    if (message.role === 'user' && params.at(-1)?.role === 'tool')
      params.push(assistantParam({ role: 'assistant', text: FILLER_REPLY, calls: [] }, request));
    params.push(toParam(message, request));
  }
  const marks = cacheMarksOf(request);
  if (marks) markForCache(params, marks === 'moving');
  return {
    model,
    stream: true,
    stream_options: quirks.has('noStreamOptions') ? undefined : { include_usage: true },
    reasoning_effort: effort,
    prompt_cache_key: request.cacheKey,
    cache_control: marks === 'automatic' ? CACHE_MARK : undefined,
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    tool_choice: toolChoiceOf(request),
    messages: params,
  };
}

export const chat: Transport = { path: '/chat/completions', bodyFor, reader: (onDelta) => new ChatReader(onDelta) };
