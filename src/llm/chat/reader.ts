import type { Usage } from '../../protocol/messages.ts';
import { streamFault } from '../fault.ts';
import { countOf, fieldsOf, listOf, textOf, type Fields } from '../loose.ts';
import type { OnDelta, Reply, ReplyReader } from '../transport.ts';
import { CallAssembler } from './calls.ts';
import { CarriedReasoning } from './reasoning.ts';
import { ThinkTags } from './think-tags.ts';

const STOPS: Record<string, Reply['stoppedBy']> = {
  length: 'length',
  model_length: 'length',
  max_tokens: 'length',
  content_filter: 'filter',
};

function usageIn(chunk: Fields, choice: Fields): Usage | undefined {
  const usage = fieldsOf(chunk.usage ?? choice.usage ?? fieldsOf(chunk.x_groq).usage);
  const input = countOf(usage.prompt_tokens, usage.input_tokens);
  if (!input) return undefined;
  const { cached_tokens: cached } = fieldsOf(usage.prompt_tokens_details);
  return {
    input,
    output: countOf(usage.completion_tokens, usage.output_tokens) ?? 0,
    cached: countOf(cached, usage.cached_tokens, usage.prompt_cache_hit_tokens, fieldsOf(chunk.timings).cache_n) ?? 0,
  };
}

/** Content is text, or a list of parts. */
function wordsIn(content: unknown): string {
  if (!Array.isArray(content)) return textOf(content);
  return content.map((part: unknown) => textOf(part) || textOf(fieldsOf(part).text)).join('');
}

function thoughtsIn(content: unknown): string {
  return listOf(content)
    .map(({ thinking }) => wordsIn(thinking))
    .join('');
}

export class ChatReader implements ReplyReader {
  private text = '';
  private reasoning = '';
  private finish = '';
  private usage?: Usage;
  private readonly calls = new CallAssembler();
  private readonly providerData = new CarriedReasoning();
  private readonly tags = new ThinkTags((text, reasoning) => this.add(text, reasoning));

  constructor(private readonly onDelta: OnDelta) {}

  get isFinished(): boolean {
    return this.finish !== '';
  }

  take(event: object): void {
    const chunk = event as Fields;
    const [choice = {}] = listOf(chunk.choices);
    const finish = textOf(choice.finish_reason);
    if (choice.error) throw streamFault(choice);
    if (finish === 'error')
      throw streamFault(textOf(choice.native_finish_reason) || 'it ended the reply with an error');
    if (finish === 'insufficient_system_resource') throw streamFault('it is overloaded');
    if (finish && !STOPS[this.finish]) this.finish = finish;
    this.usage = usageIn(chunk, choice) ?? this.usage;

    // A server that does not stream sends `message`. One that does may sum up with it, which must not count twice.
    const isBlank = !this.text && !this.calls.count;
    const delta = fieldsOf(choice.delta ?? (isBlank ? choice.message : undefined));
    this.add('', this.providerData.take(delta) + thoughtsIn(delta.content));
    this.tags.write(wordsIn(delta.content) || textOf(delta.refusal));
    // A fragment may come bare, in place of a list.
    for (const fragment of listOf([delta.tool_calls].flat())) this.calls.take(fragment);
    if (delta.function_call) this.calls.take({ function: delta.function_call });
  }

  reply(): Reply {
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
