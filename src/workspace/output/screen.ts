import { readable } from './readable.ts';
import { Line } from './line.ts';
import { PLAIN, Pen } from './pen.ts';

const TOKEN =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[^\x1b\r\n\b]+|[^]/g;
const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$/;
const LONGEST_SEQUENCE = 2000;
const WIDEST_MOVE = 500;
const HEAD_ROOM = 6000;
const RECENT_ROOM = 17_000;

/** What a line takes up of some room. The constant bounds the number of lines too. */
export function roomTakenBy({ text }: Line): number {
  return text.length + 4;
}

/** Output as a terminal would show it, progress bars drawn over. It keeps the first lines and the latest. */
export class Screen {
  readonly pen = new Pen();
  readonly head: Line[] = [];
  /** Never empty: the last is the unfinished line. */
  recent = [new Line()];
  /** How many lines came before `recent`. Those that are not in `head` are lost. */
  firstRecent = 0;
  private headSize = 0;
  private row = 0;
  private column = 0;
  private held = '';

  write(arrived: string): void {
    const text = this.held + arrived;
    this.held = UNFINISHED_SEQUENCE.exec(text.slice(-LONGEST_SEQUENCE))?.[0] ?? '';
    for (const [token, parameters, final] of text.slice(0, text.length - this.held.length).matchAll(TOKEN)) {
      if (token === '\n') this.newLine();
      else if (token === '\r') this.column = 0;
      else if (token === '\b') this.column = Math.max(0, this.column - 1);
      else if (final) this.control(final, parameters ?? '');
      else if (!token.startsWith('\x1b')) this.column = this.line.write(this.column, readable(token), this.pen.mark);
    }
    this.trim();
  }

  /** Passes over output that came too fast to draw, and held `lineEnds` line feeds. */
  skip(lineEnds: number): void {
    this.held = '';
    if (!lineEnds) return this.write('…');
    this.retire(this.recent.length);
    this.firstRecent += lineEnds - 1;
    this.headSize = HEAD_ROOM;
    this.recent = [new Line()];
    this.row = this.column = 0;
  }

  private get line(): Line {
    return this.recent[this.row] as Line;
  }

  private newLine(): void {
    this.column = 0;
    if (++this.row === this.recent.length) this.recent.push(new Line());
  }

  private control(final: string, parameters: string): void {
    if (!/^[\d;:]*$/.test(parameters)) return;
    if (final === 'm') return this.pen.apply(parameters);
    const number = Number.parseInt(parameters) || 0;
    const distance = Math.min(WIDEST_MOVE, number || 1);
    if (final === 'A' || final === 'F') this.row = Math.max(0, this.row - distance);
    if (final === 'B' || final === 'E') this.row = Math.min(this.recent.length - 1, this.row + distance);
    if (final === 'E' || final === 'F') this.column = 0;
    if (final === 'C') this.column = Math.min(this.line.text.length + WIDEST_MOVE, this.column + distance);
    if (final === 'D') this.column = Math.max(0, this.column - distance);
    if (final === 'G') this.column = distance - 1;
    if (final === 'K') this.eraseInLine(number);
    // Clearing the whole screen is ignored: what was printed is still wanted.
    if (final === 'J' && number === 0) {
      this.eraseInLine(0);
      this.recent.length = this.row + 1;
    }
  }

  private eraseInLine(mode: number): void {
    if (mode === 1) this.line.write(0, ' '.repeat(Math.min(this.column + 1, this.line.text.length)), PLAIN);
    else this.recent[this.row] = this.line.start(mode === 2 ? 0 : this.column);
  }

  private trim(): void {
    let kept = this.recent.length;
    for (let size = 0; kept > 0 && size < RECENT_ROOM;) size += roomTakenBy(this.recent[--kept] as Line);
    this.retire(kept);
  }

  private retire(count: number): void {
    for (const line of this.recent.splice(0, count)) {
      if (this.headSize >= HEAD_ROOM) break;
      this.head.push(line);
      this.headSize += roomTakenBy(line);
    }
    this.firstRecent += count;
    this.row = Math.max(0, this.row - count);
  }
}
