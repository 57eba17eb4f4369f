import type { OnDelta } from '../transport.ts';

/** The second is Google's. */
const OPENINGS = ['<think>', '<thought>'];

/** Takes a leading `<think>` block out of a reply's text, so that a `run:` line that is only considered never runs. */
export class ThinkTags {
  private place: 'start' | 'thought' | 'gap' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  private held = '';
  private closing = '';

  constructor(private readonly emit: OnDelta) {}

  write(piece: string): void {
    let rest = this.held + piece;
    this.held = '';
    if (this.place === 'start') {
      const start = rest.trimStart();
      if (OPENINGS.some((tag) => tag.startsWith(start))) return void (this.held = rest);
      const opening = OPENINGS.find((tag) => start.startsWith(tag));
      this.place = opening ? 'thought' : 'text';
      if (opening) [this.closing, rest] = [opening.replace('<', '</'), start.slice(opening.length)];
    }
    if (this.place === 'thought') rest = this.think(rest);
    if (this.place === 'gap') {
      rest = rest.trimStart();
      if (rest) this.place = 'text';
    }
    this.emit(rest, '');
  }

  end(): void {
    if (this.place === 'thought') this.emit('', this.held);
    else this.emit(this.held, '');
  }

  /** Gives what follows the block. */
  private think(words: string): string {
    const end = words.indexOf(this.closing);
    if (end >= 0) {
      this.emit('', words.slice(0, end));
      this.place = 'gap';
      return words.slice(end + this.closing.length);
    }
    const tail = words.slice(Math.max(0, words.lastIndexOf('<')));
    if (this.closing.startsWith(tail)) this.held = tail;
    this.emit('', words.slice(0, words.length - this.held.length));
    return '';
  }
}
