import type { ChatCompletionCreateParamsStreaming, ChatCompletionMessageParam } from 'openai/resources';
import type { Message } from '../../protocol/messages.ts';
import { streamError } from '../errors.ts';
import { fieldsOf, listOf, stringOf, usageOf, type Fields } from '../fields.ts';
import { providerDataFor, historyOf, toolChoiceOf } from '../history.ts';
import type { OnDelta, Completion, ReplyReader, ModelRequest, TokenCounts, Transport } from '../transport.ts';
import { CallAssembler } from './calls.ts';
import { ReasoningFields, ThinkTags } from './reasoning.ts';

const STOPS: Record<string, Completion['stoppedBy']> = {
  length: 'length',
  model_length: 'length',
  max_tokens: 'length',
  content_filter: 'filter',
};

/** Content is text, or a list of parts. */
function contentText(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content);
  return content.map((part: unknown) => stringOf(part) || stringOf(fieldsOf(part).text)).join('');
}

function thinkingText(content: unknown): string {
  return listOf(content)
    .map(({ thinking }) => contentText(thinking))
    .join('');
}

export class ChatReader implements ReplyReader {
  private text = '';
  private reasoning = '';
  private finish = '';
  /** Counted as it comes, since `tags` holds some back and drops some. */
  private contentLength = 0;
  private usage?: TokenCounts;
  private readonly calls = new CallAssembler();
  private readonly providerData = new ReasoningFields();
  private readonly tags = new ThinkTags((text, reasoning) => this.add(text, reasoning));

  constructor(private readonly onDelta: OnDelta) {}

  get isFinished(): boolean {
    return this.finish !== '';
  }

  get size(): ReplyReader['size'] {
    const characters = this.contentLength + this.providerData.characters + this.calls.characters;
    return { characters, calls: this.calls.count };
  }

  take(event: object): void {
    const chunk = event as Fields;
    const [choice = {}] = listOf(chunk.choices);
    const finish = stringOf(choice.finish_reason);
    if (choice.error) throw streamError(choice);
    if (finish === 'error')
      throw streamError(stringOf(choice.native_finish_reason) || 'it ended the reply with an error');
    if (finish === 'insufficient_system_resource') throw streamError('it is overloaded');
    if (finish && !STOPS[this.finish]) this.finish = finish;
    this.usage = usageOf(chunk.usage ?? choice.usage ?? fieldsOf(chunk.x_groq).usage, chunk.timings) ?? this.usage;

    // A server that does not stream sends `message`. One that does may sum up with it, which must not count twice.
    const isBlank = !this.text && !this.calls.count;
    const delta = fieldsOf(choice.delta ?? (isBlank ? choice.message : undefined));
    const [thinking, content] = [thinkingText(delta.content), contentText(delta.content) || stringOf(delta.refusal)];
    this.contentLength += thinking.length + content.length;
    this.add('', this.providerData.take(delta) + thinking);
    this.tags.write(content);
    // A fragment may come bare, in place of a list.
    for (const fragment of listOf([delta.tool_calls].flat())) this.calls.take(fragment);
    if (delta.function_call) this.calls.take({ function: delta.function_call });
  }

  reply(): Completion {
    this.tags.end();
    const stoppedBy = STOPS[this.finish];
    const { calls, extras } = this.calls.finish(stoppedBy !== undefined);
    const fields = { ...this.providerData.fields, ...(extras && { calls: extras }) };
    const providerData = Object.keys(fields).length ? fields : undefined;
    return { text: this.text, reasoning: this.reasoning, calls, providerData, usage: this.usage, stoppedBy };
  }

  private add(text: string, reasoning: string): void {
    this.text += text;
    this.reasoning += reasoning;
    if (text || reasoning) this.onDelta(text, reasoning);
  }
}

/** Mistral refuses a user's message straight after a call's result. */
const FILLER_REPLY: ChatCompletionMessageParam = { role: 'assistant', content: '(I have the results.)' };

function toParam(message: Message, request: ModelRequest): ChatCompletionMessageParam {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  const { quirks } = request;
  const { calls: onCalls, ...reasoning } = providerDataFor(request, message);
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
    if (message.role === 'user' && params.at(-1)?.role === 'tool') params.push(FILLER_REPLY);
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
