import { fieldListOf, stringOf, type Fields } from '../fields.ts';
import type { OnDelta } from '../transport.ts';

const PLAIN_FIELDS = ['reasoning_content', 'reasoning'];
const TEXT_OF_DETAIL: Record<string, string> = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' };

/** Gathers reasoning under the names that it came with, since each server takes back only its own. */
export class ReasoningFields {
  readonly fields: Fields = {};
  characters = 0;
  private readonly details: Fields[] = [];

  /** Gives the words to show. A server may send the same ones under several names. */
  take(delta: Fields): string {
    const plain = PLAIN_FIELDS.map((name) => this.addPlain(name, delta[name]));
    const detailed = fieldListOf(delta.reasoning_details).map((detail) => this.addDetail(detail));
    this.characters += Math.max(detailed.join('').length, ...plain.map(({ length }) => length));
    return plain.find(Boolean) ?? detailed.join('');
  }

  private addPlain(name: string, words: unknown): string {
    if (typeof words === 'string') this.fields[name] = stringOf(this.fields[name]) + words;
    return stringOf(words);
  }

  /** A block streams as many details, and its signature, which comes last, is valid only for the whole. */
  private addDetail(detail: Fields): string {
    this.fields.reasoning_details = this.details;
    const name = TEXT_OF_DETAIL[stringOf(detail.type)];
    const words = name ? stringOf(detail[name]) : '';
    const last = this.details.at(-1);
    if (name && last && last.type === detail.type && last.index === detail.index && !last.signature) {
      const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
      Object.assign(last, given, { [name]: stringOf(last[name]) + words });
    } else {
      this.details.push(detail);
      this.characters += JSON.stringify(detail).length - words.length;
    }
    return words;
  }
}

/** Google's models use `<thought>`. */
const OPENINGS = ['<think>', '<thought>'];
/** Of blank space before a tag. */
const MAX_HELD = 1000;

/** Takes a leading `<think>` block out of a reply's text, so that a `run:` line that is only considered never runs. */
export class ThinkTags {
  private state: 'start' | 'thought' | 'gap' | 'text' = 'start';
  /** Text that is held back because it may be the start of a tag. */
  private held = '';
  private closing = '';

  constructor(private readonly emit: OnDelta) {}

  write(piece: string): void {
    let rest = this.held + piece;
    this.held = '';
    if (this.state === 'start') {
      const start = rest.trimStart();
      const mayBeTag = rest.length < MAX_HELD && OPENINGS.some((tag) => tag.startsWith(start));
      if (mayBeTag) return void (this.held = rest);
      const opening = OPENINGS.find((tag) => start.startsWith(tag));
      this.state = opening ? 'thought' : 'text';
      if (opening) [this.closing, rest] = [opening.replace('<', '</'), start.slice(opening.length)];
    }
    if (this.state === 'thought') rest = this.think(rest);
    if (this.state === 'gap') {
      rest = rest.trimStart();
      if (rest) this.state = 'text';
    }
    this.emit(rest, '');
  }

  end(): void {
    if (this.state === 'thought') this.emit('', this.held);
    else this.emit(this.held, '');
  }

  /** Gives what follows the block. */
  private think(words: string): string {
    const end = words.indexOf(this.closing);
    if (end >= 0) {
      this.emit('', words.slice(0, end));
      this.state = 'gap';
      return words.slice(end + this.closing.length);
    }
    const tail = words.slice(Math.max(0, words.lastIndexOf('<')));
    if (this.closing.startsWith(tail)) this.held = tail;
    this.emit('', words.slice(0, words.length - this.held.length));
    return '';
  }
}
