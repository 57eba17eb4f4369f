import { GARBLED_CALL, ModelError, streamError } from '../errors.ts';
import { fieldsOf, fieldListOf, stringOf, usageOf, type Fields } from '../fields.ts';
import type { OnDelta, Completion, ReplyReader, TokenCounts } from '../transport.ts';
import { CallAssembler } from './calls.ts';
import { ReasoningFields, ThinkTags } from './reasoning.ts';

const STOPS: Record<string, Completion['stoppedBy']> = {
  length: 'length',
  model_length: 'length',
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  content_filter: 'filter',
  sensitive: 'filter',
  // Gemini's and Anthropic's own words, which some gateways pass on.
  safety: 'filter',
  recitation: 'filter',
  prohibited_content: 'filter',
  refusal: 'refusal',
};

/** Some endings are errors. Gemini adds its own word after a colon, and a router passes its provider's on. */
function finishOf({ finish_reason: given, native_finish_reason: native }: Fields): string {
  const [finish, reason] = [stringOf(given).toLowerCase().replace(/:.*/, ''), stringOf(native) || stringOf(given)];
  if (GARBLED_CALL.test(reason)) throw new ModelError('garbled', reason);
  if (finish === 'insufficient_system_resource') throw streamError('it is overloaded');
  if (finish !== 'error' && finish !== 'network_error') return finish;
  throw streamError({ code: 500, message: stringOf(native) || 'it ended the reply with an error' });
}

/** Content is text, or a list of parts. */
function contentText(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content);
  return content.map((part: unknown) => stringOf(part) || stringOf(fieldsOf(part).text)).join('');
}

function thinkingText(content: unknown): string {
  return fieldListOf(content)
    .map(({ thinking }) => contentText(thinking))
    .join('');
}

export class ChatReader implements ReplyReader {
  private text = '';
  private reasoning = '';
  /** The part of `reasoning` that came inside the content, which is how Mistral wants it back. */
  private thinking = '';
  private finish = '';
  private isRefused = false;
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
    const [choice = {}] = fieldListOf(chunk.choices);
    if (choice.error) throw streamError(choice);
    const finish = finishOf(choice);
    if (finish && !STOPS[this.finish]) this.finish = finish;
    this.usage = usageOf(chunk.usage ?? choice.usage ?? fieldsOf(chunk.x_groq).usage, chunk.timings) ?? this.usage;

    // A server that does not stream sends `message`. One that does may sum up with it, which must not count twice.
    const isBlank = !this.text && !this.calls.count;
    const delta = fieldsOf(choice.delta ?? (isBlank ? choice.message : undefined));
    const [thinking, content] = [thinkingText(delta.content), contentText(delta.content) || stringOf(delta.refusal)];
    this.isRefused ||= stringOf(delta.refusal) !== '';
    this.thinking += thinking;
    this.contentLength += thinking.length + content.length;
    this.add('', this.providerData.take(delta) + thinking);
    this.tags.write(content);
    // A fragment may come bare, in place of a list.
    for (const fragment of fieldListOf([delta.tool_calls].flat())) this.calls.take(fragment);
    if (delta.function_call) this.calls.take({ function: delta.function_call });
  }

  reply(): Completion {
    this.tags.end();
    const stoppedBy = this.isRefused ? 'refusal' : STOPS[this.finish];
    const { calls, extras } = this.calls.finish(stoppedBy !== undefined);
    const fields = {
      ...this.providerData.fields,
      ...(extras && { calls: extras }),
      ...(this.thinking && { thinking: this.thinking }),
    };
    const providerData = Object.keys(fields).length ? fields : undefined;
    return { text: this.text, reasoning: this.reasoning, calls, providerData, usage: this.usage, stoppedBy };
  }

  private add(text: string, reasoning: string): void {
    this.text += text;
    this.reasoning += reasoning;
    if (text || reasoning) this.onDelta(text, reasoning);
  }
}
