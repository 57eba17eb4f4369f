import type { ReasoningEffort } from 'openai/resources';
import type { ResponseCreateParamsStreaming, ResponseInputItem } from 'openai/resources/responses/responses';
import type { Message } from '../protocol/messages.ts';
import { streamError } from './errors.ts';
import { argumentText, normaliseArguments, fieldsOf, fieldListOf, stringOf, usageOf, type Fields } from './fields.ts';
import { dataUrlOf, providerDataFor, historyOf, toolChoiceOf } from './history.ts';
import type { OnDelta, Completion, ReplyReader, ModelRequest, Transport } from './transport.ts';

function contentText(parts: unknown, between = ''): string {
  return fieldListOf(parts)
    .map(({ text, refusal }) => stringOf(text) || stringOf(refusal))
    .join(between);
}

/** With nothing stored, the server can't look up an id alone, so an item goes back only if it holds its content. */
function replayableReasoning({ id, summary = [], content, encrypted_content: encrypted }: Fields): Fields[] {
  if (encrypted) return [{ type: 'reasoning', id, summary, encrypted_content: encrypted }];
  return fieldListOf(content).length ? [{ type: 'reasoning', id, summary, content }] : [];
}

const isCall = (item: unknown): boolean => fieldsOf(item).type === 'function_call';

/** Deltas are only shown. The reply is made of the finished items. */
class ResponsesReader implements ReplyReader {
  private readonly items: Fields[] = [];
  private readonly shown = { text: '', reasoning: '' };
  private response?: Fields;
  /** Each part of a reply comes twice: as it is written, and then as a finished item. */
  private readonly streamed = { characters: 0, calls: 0 };
  private readonly finished = { characters: 0, calls: 0 };

  constructor(private readonly onDelta: OnDelta) {}

  get isFinished(): boolean {
    return this.response !== undefined;
  }

  get size(): ReplyReader['size'] {
    const { streamed, finished } = this;
    const whole = fieldListOf(this.response?.output);
    return {
      characters: Math.max(streamed.characters, finished.characters, JSON.stringify(whole).length),
      calls: Math.max(streamed.calls, finished.calls, whole.filter(isCall).length),
    };
  }

  take(given: object): void {
    const event = given as Fields;
    this.streamed.characters += stringOf(event.delta).length;
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        return this.show(stringOf(event.delta), '');
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        return this.show('', stringOf(event.delta));
      case 'response.reasoning_summary_part.added':
        this.streamed.characters += 2;
        return this.show('', this.shown.reasoning && '\n\n');
      case 'response.output_item.added':
        return void (this.streamed.calls += Number(isCall(event.item)));
      case 'response.output_item.done':
        this.finished.characters += JSON.stringify(fieldsOf(event.item)).length;
        this.finished.calls += Number(isCall(event.item));
        return void this.items.push(fieldsOf(event.item));
      case 'response.failed':
        throw streamError(fieldsOf(event.response).error ?? 'the response failed');
      case 'response.completed':
      case 'response.incomplete':
        return void (this.response = fieldsOf(event.response));
      default:
        // A server that does not stream sends the response alone.
        if (event.object === 'response') this.response = event;
    }
  }

  reply(): Completion {
    const { output, usage, status, incomplete_details: incomplete } = this.response ?? {};
    const items = fieldListOf(output).length > this.items.length ? fieldListOf(output) : this.items;
    const ofType = (wanted: string): Fields[] => items.filter(({ type }) => type === wanted);
    const reason = fieldsOf(incomplete).reason ?? (status === 'incomplete' && status);
    const cutBy = reason ? (reason === 'content_filter' ? 'filter' : 'length') : undefined;
    const isRefused = ofType('message').some(({ content }) => fieldListOf(content).some(({ refusal }) => refusal));
    const reasoning = ofType('reasoning').flatMap(replayableReasoning);
    const phase = ofType('message').at(-1)?.phase ?? undefined;
    const texts = ofType('message').map(({ content }) => contentText(content));
    const thoughts = ofType('reasoning').map(
      ({ summary, content }) => contentText(summary, '\n\n') || contentText(content),
    );
    return {
      text: texts.join('\n\n') || this.shown.text,
      reasoning: this.shown.reasoning || thoughts.join('\n\n').trim(),
      calls: ofType('function_call').map((item) => ({
        id: stringOf(item.call_id),
        name: stringOf(item.name),
        arguments: normaliseArguments(argumentText(item.arguments), Boolean(reason) && item === items.at(-1)),
      })),
      providerData: reasoning.length || phase ? { reasoning, phase } : undefined,
      usage: usageOf(usage),
      stoppedBy: isRefused ? 'refusal' : cutBy,
    };
  }

  private show(text: string, reasoning: string): void {
    this.shown.text += text;
    this.shown.reasoning += reasoning;
    if (text || reasoning) this.onDelta(text, reasoning);
  }
}

function toItems(message: Message, request: ModelRequest): object[] {
  if (message.role === 'user') {
    const { text, images = [] } = message;
    const parts = images.map((image) => ({
      type: 'input_image',
      image_url: dataUrlOf(request, image),
      detail: 'auto',
    }));
    return [{ role: 'user', content: parts.length ? [{ type: 'input_text', text }, ...parts] : text }];
  }
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
  const { reasoning, phase } = providerDataFor(request, message);
  const words = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: message.text }], phase };
  return [
    ...(request.quirks.has('noEncryptedReasoning') ? [] : fieldListOf(reasoning)),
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
    prompt_cache_key: request.cacheKey,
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
  path: '/responses',
  bodyFor,
  reader: (onDelta) => new ResponsesReader(onDelta),
};
