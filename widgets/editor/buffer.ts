import { handleKey, type Binding } from '../bindings.ts';
import type { Key } from '../terminal/keyboard.ts';
import { graphemes } from '../text/width.ts';

// No grapheme or word that matters is longer, and looking further would make keys slow in a huge paste.
const NEARBY = 256;
const WORD_BEFORE = /[\p{L}\p{N}_]*[^\p{L}\p{N}_]*$/u;
const WORD_AFTER = /^[^\p{L}\p{N}_]*[\p{L}\p{N}_]*/u;

/** Text of any number of lines, and a cursor in it. Each `…At` getter is a place that the cursor can go to. */
export class TextBuffer {
  text = '';
  cursor = 0;
  private killed = '';

  constructor(text = '') {
    this.set(text);
  }

  get before(): string {
    return this.text.slice(Math.max(0, this.cursor - NEARBY), this.cursor);
  }

  get after(): string {
    return this.text.slice(this.cursor, this.cursor + NEARBY);
  }

  get previousAt(): number {
    return this.cursor - (graphemes(this.before).at(-1)?.length ?? 0);
  }

  get nextAt(): number {
    return this.cursor + (graphemes(this.after)[0]?.length ?? 0);
  }

  get wordStartAt(): number {
    return this.cursor - (WORD_BEFORE.exec(this.before)?.[0].length ?? 0);
  }

  get wordEndAt(): number {
    return this.cursor + (WORD_AFTER.exec(this.after)?.[0].length ?? 0);
  }

  /** The start of the run of non-spaces before the cursor. */
  get tokenStartAt(): number {
    return this.cursor - (/\S*\s*$/.exec(this.before)?.[0].length ?? 0);
  }

  get lineStartAt(): number {
    return this.cursor ? this.text.lastIndexOf('\n', this.cursor - 1) + 1 : 0;
  }

  get lineEndAt(): number {
    const end = this.text.indexOf('\n', this.cursor);
    return end < 0 ? this.text.length : end;
  }

  set(text: string): void {
    this.text = text;
    this.cursor = text.length;
  }

  insert(text: string): void {
    this.text = this.text.slice(0, this.cursor) + text + this.text.slice(this.cursor);
    this.cursor += text.length;
  }

  /** Removes what lies between the cursor and `place`, and gives it. */
  deleteTo(place: number): string {
    const [from, to] = [Math.min(place, this.cursor), Math.max(place, this.cursor)];
    const removed = this.text.slice(from, to);
    this.text = this.text.slice(0, from) + this.text.slice(to);
    this.cursor = from;
    return removed;
  }

  killTo(place: number): void {
    this.killed = this.deleteTo(place) || this.killed;
  }

  yank(): void {
    this.insert(this.killed);
  }

  /** To the same column of the line above or below, if there is one. */
  moveLine(direction: 1 | -1): void {
    const target = direction < 0 ? this.lineStartAt - 1 : this.lineEndAt + 1;
    if (target < 0 || target > this.text.length) return;
    const column = graphemes(this.text.slice(this.lineStartAt, this.cursor)).length;
    this.cursor = target;
    this.cursor = this.lineStartAt;
    this.cursor += graphemes(this.text.slice(this.cursor, this.lineEndAt)).slice(0, column).join('').length;
  }
}

function editing(keys: string[], about: string, run: (buffer: TextBuffer) => unknown): Binding<TextBuffer> {
  return { keys, about, run };
}

export const EDITOR_KEYS: Binding<TextBuffer>[] = [
  editing(['shift+enter', 'alt+enter', 'ctrl+j'], 'Start a new line', (buffer) => buffer.insert('\n')),
  editing(['left'], 'Back a character', (buffer) => (buffer.cursor = buffer.previousAt)),
  editing(['right', 'ctrl+f'], 'Forward a character', (buffer) => (buffer.cursor = buffer.nextAt)),
  editing(['alt+b', 'ctrl+left', 'alt+left'], 'Back a word', (buffer) => (buffer.cursor = buffer.wordStartAt)),
  editing(['alt+f', 'ctrl+right', 'alt+right'], 'Forward a word', (buffer) => (buffer.cursor = buffer.wordEndAt)),
  editing(['home', 'ctrl+a'], "To the line's start", (buffer) => (buffer.cursor = buffer.lineStartAt)),
  editing(['end', 'ctrl+e'], "To the line's end", (buffer) => (buffer.cursor = buffer.lineEndAt)),
  editing(['up'], 'Up a line', (buffer) => buffer.moveLine(-1)),
  editing(['down'], 'Down a line', (buffer) => buffer.moveLine(1)),
  editing(['backspace', 'shift+backspace'], 'Delete the character before', (buffer) =>
    buffer.deleteTo(buffer.previousAt),
  ),
  editing(['delete', 'ctrl+d'], 'Delete the character after', (buffer) => buffer.deleteTo(buffer.nextAt)),
  editing(['ctrl+w'], 'Cut back to a space', (buffer) => buffer.killTo(buffer.tokenStartAt)),
  editing(['alt+backspace', 'ctrl+backspace'], 'Cut the word before', (buffer) => buffer.killTo(buffer.wordStartAt)),
  editing(['alt+d'], 'Cut the word after', (buffer) => buffer.killTo(buffer.wordEndAt)),
  editing(['ctrl+u'], "Cut to the line's start", (buffer) =>
    buffer.killTo(Math.min(buffer.lineStartAt, buffer.previousAt)),
  ),
  editing(['ctrl+k'], "Cut to the line's end", (buffer) => buffer.killTo(Math.max(buffer.lineEndAt, buffer.nextAt))),
  editing(['ctrl+y'], 'Put back what was cut', (buffer) => buffer.yank()),
];

export function edit(buffer: TextBuffer, key: Key): void {
  if (key.text === undefined) handleKey(EDITOR_KEYS, buffer, key);
  else buffer.insert(key.text);
}
