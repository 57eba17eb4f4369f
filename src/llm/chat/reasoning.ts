import { listOf, textOf, type Fields } from '../loose.ts';

const PLAIN_FIELDS = ['reasoning_content', 'reasoning'];
const TEXT_OF_DETAIL: Record<string, string> = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' };

/** Gathers reasoning under the names that it came with, since each server takes back only its own. */
export class CarriedReasoning {
  readonly fields: Fields = {};
  private readonly details: Fields[] = [];

  /** Gives the words to show. A server may send the same ones under several names. */
  take(delta: Fields): string {
    const plain = PLAIN_FIELDS.map((name) => this.addPlain(name, delta[name]));
    const detailed = listOf(delta.reasoning_details).map((detail) => this.addDetail(detail));
    return plain.find(Boolean) ?? detailed.join('');
  }

  private addPlain(name: string, words: unknown): string {
    if (typeof words === 'string') this.fields[name] = textOf(this.fields[name]) + words;
    return textOf(words);
  }

  /** A block streams as many details, and its signature, which comes last, is valid only for the whole. */
  private addDetail(detail: Fields): string {
    this.fields.reasoning_details = this.details;
    const name = TEXT_OF_DETAIL[textOf(detail.type)];
    const words = name ? textOf(detail[name]) : '';
    const last = this.details.at(-1);
    if (name && last && last.type === detail.type && last.index === detail.index && !last.signature) {
      const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
      Object.assign(last, given, { [name]: textOf(last[name]) + words });
    } else this.details.push(detail);
    return words;
  }
}
