import { ModelError } from '../errors.ts';
import {
  argumentText,
  fieldsOf,
  firstPositive,
  fieldListOf,
  normaliseArguments,
  stringOf,
  usageOf,
  type Fields,
} from '../fields.ts';
import type { Completion, OnDelta, ReplyReader, TokenCounts } from '../transport.ts';

const STOPS: Record<string, Completion['stoppedBy']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  pause_turn: 'length',
  refusal: 'refusal',
};

/** For each type of delta, its field, which is added to the block's field of the same name. */
const DELTA_FIELDS: Record<string, string> = {
  text_delta: 'text',
  thinking_delta: 'thinking',
  signature_delta: 'signature',
  input_json_delta: 'partial_json',
};

const isThinking = ({ type }: Fields): boolean => type === 'thinking' || type === 'redacted_thinking';

/** This API's `input_tokens` are only those that the cache had no part in. */
function countsOf(usage: Fields): TokenCounts | undefined {
  const [fresh = 0, cached = 0, written = 0] = ['', 'cache_read_', 'cache_creation_'].map((kind) =>
    firstPositive(usage[`${kind}input_tokens`]),
  );
  return usageOf({ ...usage, input_tokens: fresh + cached + written, cached_tokens: cached });
}

export class MessagesReader implements ReplyReader {
  isFinished = false;
  readonly size = { characters: 0, calls: 0 };
  private readonly blocks: Fields[] = [];
  private readonly byIndex = new Map<unknown, Fields>();
  private readonly usage: Fields = {};
  private stop = '';

  constructor(private readonly onDelta: OnDelta) {}

  take(given: object): void {
    const event = given as Fields;
    switch (event.type) {
      case 'message_start':
        return this.count(fieldsOf(event.message).usage);
      case 'content_block_start':
        return this.open(event.index, fieldsOf(event.content_block));
      case 'content_block_delta':
        return this.extend(event.index, fieldsOf(event.delta));
      case 'message_delta':
        this.stop = stringOf(fieldsOf(event.delta).stop_reason) || this.stop;
        return this.count(event.usage);
      case 'message_stop':
        return void (this.isFinished = true);
      // A server that does not stream sends the message alone.
      case 'message':
        for (const block of fieldListOf(event.content)) this.open(this.blocks.length, block);
        this.stop = stringOf(event.stop_reason);
        return this.count(event.usage);
    }
  }

  reply(): Completion {
    const { blocks } = this;
    const stoppedBy = STOPS[this.stop];
    const joined = (field: string, between: string): string =>
      blocks.flatMap((block) => stringOf(block[field]) || []).join(between);
    const calls = blocks.filter(({ type }) => type === 'tool_use');
    // Thinking must go back unchanged, and in its place among the other blocks.
    const thinking = blocks.flatMap((block, place) => (isThinking(block) ? { place, block } : []));
    return {
      text: joined('text', ''),
      reasoning: joined('thinking', '\n\n'),
      calls: calls.map((call) => {
        const whole = Object.keys(fieldsOf(call.input)).length ? argumentText(call.input) : '';
        const mayBeCutOff = stoppedBy !== undefined && call === blocks.at(-1);
        const text = normaliseArguments(stringOf(call.partial_json) || whole, mayBeCutOff);
        return { id: stringOf(call.id), name: stringOf(call.name), arguments: text };
      }),
      providerData: thinking.length ? { thinking } : undefined,
      usage: countsOf(this.usage),
      stoppedBy,
    };
  }

  /** A later event may leave a count out, or give it as 0. */
  private count(usage: unknown): void {
    for (const [name, value] of Object.entries(fieldsOf(usage))) this.usage[name] = value || this.usage[name];
  }

  private open(index: unknown, block: Fields): void {
    this.blocks.push(block);
    this.byIndex.set(index, block);
    this.size.characters += JSON.stringify(block).length;
    this.size.calls += Number(block.type === 'tool_use');
    this.show(block);
  }

  private extend(index: unknown, delta: Fields): void {
    const block = this.byIndex.get(index);
    if (!block) throw new ModelError('cut', 'a part of the reply has no start');
    const field = DELTA_FIELDS[stringOf(delta.type)];
    if (!field) return;
    block[field] = stringOf(block[field]) + stringOf(delta[field]);
    this.size.characters += stringOf(delta[field]).length;
    this.show(delta);
  }

  private show({ text, thinking }: Fields): void {
    if (text || thinking) this.onDelta(stringOf(text), stringOf(thinking));
  }
}
