import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  OutputConfig,
  TextBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import type { Message } from '../../protocol/messages.ts';
import { parseJson } from '../../text/json.ts';
import { CACHE_MARK, cacheMarksOf, withCacheMark } from '../caching.ts';
import { fieldListOf } from '../fields.ts';
import { historyOf, portableId, providerDataFor } from '../history.ts';
import type { ModelRequest, Transport } from '../transport.ts';
import { MessagesReader } from './reader.ts';

/** This API needs a cap on the reply, and refuses one that would not fit in the window beside the prompt. */
const REPLY_TOKENS = { long: 64_000, usual: 32_000, short: 4096, shareOfWindow: 0.2 };
/** Thinking counts towards the cap, and at these efforts the usual one cuts it short. */
const HIGHEST_EFFORTS = ['xhigh', 'max'];
/** Older models take a number of tokens to think with, in place of an effort. These are shares of the reply's cap. */
const THINKING_SHARES: Record<string, number> = { minimal: 0, low: 0.125, medium: 0.25 };
const MIN_THINKING_TOKENS = 1024;

/** Other servers' ids may hold characters that this API refuses. */
const idOf = (id: string): string => (/^[\w-]{1,64}$/.test(id) ? id : portableId(id));

/** Blank text is refused. */
const textBlocks = (text: string): TextBlockParam[] => (text.trim() ? [{ type: 'text', text }] : []);

function blocksOf(message: Message, request: ModelRequest): ContentBlockParam[] {
  if (message.role === 'assistant') {
    const blocks: ContentBlockParam[] = textBlocks(message.text);
    for (const { id, name, arguments: json } of message.calls)
      blocks.push({ type: 'tool_use', id: idOf(id), name, input: parseJson(json) ?? {} });
    const thinking = request.quirks.has('noThinking') ? [] : fieldListOf(providerDataFor(request, message).thinking);
    if (blocks.length)
      for (const { place, block } of thinking) blocks.splice(Number(place), 0, block as ContentBlockParam);
    return blocks;
  }
  const images = (message.images ?? []).map(({ file, type }): ImageBlockParam => ({
    type: 'image',
    source: { type: 'base64', media_type: type, data: request.imageData.get(file) ?? '' },
  }));
  const content = [...textBlocks(message.text), ...images];
  if (message.role === 'user') return content;
  return [{ type: 'tool_result', tool_use_id: idOf(message.callId), content: images.length ? content : message.text }];
}

/** Results and the user's words that follow them are one turn. */
function turnsOf(
  messages: Message[],
  request: ModelRequest,
): { role: 'user' | 'assistant'; content: ContentBlockParam[] }[] {
  const turns: ReturnType<typeof turnsOf> = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const [content, last] = [blocksOf(message, request), turns.at(-1)];
    if (last?.role === role) last.content.push(...content);
    else if (content.length) turns.push({ role, content });
  }
  return turns;
}

function thinkingFor(
  { effort, quirks }: ModelRequest,
  maxTokens: number,
): Pick<MessageCreateParamsStreaming, 'thinking' | 'output_config'> {
  if (!effort || effort === 'none' || quirks.has('noThinking')) return {};
  if (!quirks.has('thinkingBudget')) {
    const level = effort === 'minimal' ? 'low' : (effort as OutputConfig['effort']);
    return { thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort: level } };
  }
  const budget = Math.max(MIN_THINKING_TOKENS, Math.floor(maxTokens * (THINKING_SHARES[effort] ?? 0.5)));
  return budget < maxTokens ? { thinking: { type: 'enabled', budget_tokens: budget } } : {};
}

function maxTokensFor({ effort = '', quirks, window = Infinity }: ModelRequest): number {
  const { long, usual, short, shareOfWindow } = REPLY_TOKENS;
  const wanted = HIGHEST_EFFORTS.includes(effort) && !quirks.has('thinkingBudget') ? long : usual;
  return Math.min(quirks.has('shortReplies') ? short : wanted, Math.floor(window * shareOfWindow));
}

function bodyFor(request: ModelRequest): MessageCreateParamsStreaming {
  const { model, tools } = request;
  const { system, messages } = historyOf(request);
  const maxTokens = maxTokensFor(request);
  const marks = cacheMarksOf(request);
  const turns = turnsOf(messages, request);
  if (marks === 'moving')
    for (const turn of turns.filter(({ role }) => role === 'user').slice(-2))
      turn.content = withCacheMark(turn.content);
  const specs = tools.map(({ parameters, ...tool }): Tool => ({
    ...tool,
    input_schema: { ...parameters, type: 'object' },
  }));
  return {
    model,
    stream: true,
    max_tokens: maxTokens,
    ...thinkingFor(request, maxTokens),
    cache_control: marks === 'automatic' ? CACHE_MARK : undefined,
    tools: tools.length ? specs : undefined,
    system: system ? (marks ? withCacheMark(textBlocks(system)) : system) : undefined,
    messages: turns,
  };
}

export const anthropic: Transport = { path: '/messages', bodyFor, reader: (onDelta) => new MessagesReader(onDelta) };
