import type { Usage } from '../../protocol/messages.ts';
import { argumentText, wholeArguments } from '../arguments.ts';
import { streamFault } from '../fault.ts';
import { countOf, fieldsOf, listOf, textOf, type Fields } from '../loose.ts';
import type { OnDelta, Reply, ReplyReader } from '../transport.ts';

function usageOf(usage: Fields): Usage | undefined {
  const input = countOf(usage.input_tokens);
  const cached = countOf(fieldsOf(usage.input_tokens_details).cached_tokens) ?? 0;
  return input ? { input, output: countOf(usage.output_tokens) ?? 0, cached } : undefined;
}

function wordsIn(parts: unknown, between = ''): string {
  return listOf(parts)
    .map(({ text, refusal }) => textOf(text) || textOf(refusal))
    .join(between);
}

/** With nothing stored, the server can't look up an id alone, so an item goes back only if it holds its content. */
function toCarry({ id, summary = [], content, encrypted_content: encrypted }: Fields): Fields[] {
  if (encrypted) return [{ type: 'reasoning', id, summary, encrypted_content: encrypted }];
  return listOf(content).length ? [{ type: 'reasoning', id, summary, content }] : [];
}

/** Deltas are only shown. The reply is made of the finished items. */
export class ResponsesReader implements ReplyReader {
  private readonly items: Fields[] = [];
  private readonly shown = { text: '', reasoning: '' };
  private response?: Fields;

  constructor(private readonly onDelta: OnDelta) {}

  get isFinished(): boolean {
    return this.response !== undefined;
  }

  take(given: object): void {
    const event = given as Fields;
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        return this.show(textOf(event.delta), '');
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        return this.show('', textOf(event.delta));
      case 'response.reasoning_summary_part.added':
        return this.show('', this.shown.reasoning && '\n\n');
      case 'response.output_item.done':
        return void this.items.push(fieldsOf(event.item));
      case 'response.failed':
        throw streamFault(fieldsOf(event.response).error ?? 'the response failed');
      case 'response.completed':
      case 'response.incomplete':
        return void (this.response = fieldsOf(event.response));
      default:
        // A server that does not stream sends the response alone.
        if (event.object === 'response') this.response = event;
    }
  }

  reply(): Reply {
    const { output, usage, incomplete_details: incomplete } = this.response ?? {};
    const items = listOf(output).length > this.items.length ? listOf(output) : this.items;
    const ofType = (wanted: string): Fields[] => items.filter(({ type }) => type === wanted);
    const { reason } = fieldsOf(incomplete);
    const reasoning = ofType('reasoning').flatMap(toCarry);
    const phase = ofType('message').at(-1)?.phase ?? undefined;
    const texts = ofType('message').map(({ content }) => wordsIn(content));
    const thoughts = ofType('reasoning').map(({ summary, content }) => wordsIn(summary, '\n\n') || wordsIn(content));
    return {
      text: texts.join('\n\n') || this.shown.text,
      reasoning: this.shown.reasoning || thoughts.join('\n\n').trim(),
      calls: ofType('function_call').map((item) => ({
        id: textOf(item.call_id),
        name: textOf(item.name),
        arguments: wholeArguments(argumentText(item.arguments), Boolean(reason) && item === items.at(-1)),
      })),
      providerData: reasoning.length || phase ? { reasoning, phase } : undefined,
      usage: usageOf(fieldsOf(usage)),
      stoppedBy: reason ? (reason === 'content_filter' ? 'filter' : 'length') : undefined,
    };
  }

  private show(text: string, reasoning: string): void {
    this.shown.text += text;
    this.shown.reasoning += reasoning;
    if (text || reasoning) this.onDelta(text, reasoning);
  }
}
