import type { OnDelta } from '../transport.ts';

const OPEN = '<think>';
const CLOSE = '</think>';

/** Takes a leading `<think>` block out of a reply's text, so that a `run:` line that is only considered never runs. */
export class ThinkTags {
  private place: 'start' | 'thought' | 'gap' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  private held = '';

  constructor(private readonly emit: OnDelta) {}

  write(piece: string): void {
    let rest = this.held + piece;
    this.held = '';
    if (this.place === 'start') {
      const start = rest.trimStart();
      if (OPEN.startsWith(start)) return void (this.held = rest);
      this.place = start.startsWith(OPEN) ? 'thought' : 'text';
      if (this.place === 'thought') rest = start.slice(OPEN.length);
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
    const end = words.indexOf(CLOSE);
    if (end >= 0) {
      this.emit('', words.slice(0, end));
      this.place = 'gap';
      return words.slice(end + CLOSE.length);
    }
    const tail = words.slice(Math.max(0, words.lastIndexOf('<')));
    if (CLOSE.startsWith(tail)) this.held = tail;
    this.emit('', words.slice(0, words.length - this.held.length));
    return '';
  }
}
