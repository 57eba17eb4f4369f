import { plural } from '../../text/format.ts';
import { readable } from './buffer.ts';
import { OutputLine, NO_STYLE, StyleTable } from './line.ts';

const TOKEN =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[^\x1b\r\n\b]+|[^]/g;
const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$/;
const MAX_SEQUENCE_LENGTH = 2000;
const MAX_MOVE = 500;
const HEAD_CHARACTERS = 6000;
const RECENT_CHARACTERS = 17_000;

/** A line's share of a limit in characters. Even an empty one counts, which bounds the number of lines too. */
function costOf({ text }: OutputLine): number {
  return text.length + 4;
}

/** Output as a terminal would show it, progress bars drawn over. It keeps the first lines and the latest. */
export class OutputScreen {
  readonly styleTable = new StyleTable();
  readonly head: OutputLine[] = [];
  /** Never empty: the last is the unfinished line. */
  recent = [new OutputLine()];
  /** How many lines came before `recent`. Those that are not in `head` are lost. */
  firstRecent = 0;
  private headSize = 0;
  private row = 0;
  private column = 0;
  private held = '';

  write(arrived: string): void {
    const text = this.held + arrived;
    this.held = UNFINISHED_SEQUENCE.exec(text.slice(-MAX_SEQUENCE_LENGTH))?.[0] ?? '';
    for (const [token, parameters, final] of text.slice(0, text.length - this.held.length).matchAll(TOKEN)) {
      if (token === '\n') this.newLine();
      else if (token === '\r') this.column = 0;
      else if (token === '\b') this.column = Math.max(0, this.column - 1);
      else if (final) this.control(final, parameters ?? '');
      else if (!token.startsWith('\x1b'))
        this.column = this.line.write(this.column, readable(token), this.styleTable.mark);
    }
    this.trim();
  }

  /** Passes over output that came too fast to draw, and held `lineEnds` line feeds. */
  skip(lineEnds: number): void {
    this.held = '';
    if (!lineEnds) return this.write('…');
    this.dropOldest(this.recent.length);
    this.firstRecent += lineEnds - 1;
    this.headSize = HEAD_CHARACTERS;
    this.recent = [new OutputLine()];
    this.row = this.column = 0;
  }

  private get line(): OutputLine {
    return this.recent[this.row] as OutputLine;
  }

  private newLine(): void {
    this.column = 0;
    if (++this.row === this.recent.length) this.recent.push(new OutputLine());
  }

  private control(final: string, parameters: string): void {
    if (!/^[\d;:]*$/.test(parameters)) return;
    if (final === 'm') return this.styleTable.apply(parameters);
    const number = Number.parseInt(parameters) || 0;
    const distance = Math.min(MAX_MOVE, number || 1);
    if (final === 'A' || final === 'F') this.row = Math.max(0, this.row - distance);
    if (final === 'B' || final === 'E') this.row = Math.min(this.recent.length - 1, this.row + distance);
    if (final === 'E' || final === 'F') this.column = 0;
    if (final === 'C') this.column = Math.min(this.line.text.length + MAX_MOVE, this.column + distance);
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
    if (mode === 1) this.line.write(0, ' '.repeat(Math.min(this.column + 1, this.line.text.length)), NO_STYLE);
    else this.recent[this.row] = this.line.slice(0, mode === 2 ? 0 : this.column);
  }

  private trim(): void {
    let kept = this.recent.length;
    for (let size = 0; kept > 0 && size < RECENT_CHARACTERS;) size += costOf(this.recent[--kept] as OutputLine);
    this.dropOldest(kept);
  }

  private dropOldest(count: number): void {
    for (const line of this.recent.splice(0, count)) {
      if (this.headSize >= HEAD_CHARACTERS) break;
      this.head.push(line);
      this.headSize += costOf(line);
    }
    this.firstRecent += count;
    this.row = Math.max(0, this.row - count);
  }
}

const LIVE_LINES = 40;
const LIVE_CHARACTERS = 4000;
const LIVE_WIDTH = 1000;
/** A piece of a line that is shorter than this says too little. */
const MIN_PIECE_LENGTH = 200;

/** In characters. */
export interface ExcerptSize {
  head: number;
  tail: number;
}

/** The leading lines that fit, and how many characters are left over. */
function fitting(lines: OutputLine[], size: number): { whole: OutputLine[]; next?: OutputLine; left: number } {
  let left = size;
  for (const [count, next] of lines.entries()) {
    if (costOf(next) > left) return { whole: lines.slice(0, count), next, left };
    left -= costOf(next);
  }
  return { whole: lines, left };
}

/** A cut or an overwrite can leave half of a surrogate pair, which servers refuse. */
function joined(lines: string[]): string {
  return Buffer.from(lines.join('\n')).toString();
}

function writtenLines({ recent }: OutputScreen): OutputLine[] {
  return recent.slice(0, recent.findLastIndex(({ text }) => text.trim()) + 1);
}

export function lineCount(screen: OutputScreen): number {
  return screen.firstRecent + writtenLines(screen).length;
}

/** All of the output if it fits, or else its head and its tail. */
export function excerpt(screen: OutputScreen, size: ExcerptSize, inColour: boolean): { text: string; isCut: boolean } {
  const draw = (line: OutputLine): string => (inColour ? screen.styleTable.paint(line) : line.text);
  const hasGap = screen.firstRecent > screen.head.length;
  const recent = writtenLines(screen);
  const all = [...screen.head, ...recent];
  if (!hasGap && !fitting(all, size.head + size.tail).next) return { text: joined(all.map(draw)), isCut: false };

  const head = fitting(hasGap ? screen.head : all, size.head);
  const tail = fitting((hasGap ? recent : all).toReversed(), size.tail);
  const lines = [
    ...head.whole.map(draw),
    ...(head.next && head.left >= MIN_PIECE_LENGTH ? [`${draw(head.next.slice(0, head.left))}…`] : []),
    `[… ${plural(lineCount(screen) - head.whole.length - tail.whole.length, 'line')} cut …]`,
    ...(tail.next && tail.left >= MIN_PIECE_LENGTH ? [`…${draw(tail.next.slice(-tail.left))}`] : []),
    ...tail.whole.toReversed().map(draw),
  ];
  return { text: joined(lines), isCut: true };
}

/** The last lines as they now stand, in colour. The final one is unfinished, and may be empty. */
export function latest(screen: OutputScreen): { text: string; firstLine: number } {
  const last = screen.recent.slice(-LIVE_LINES).map((line) => line.slice(0, LIVE_WIDTH + 1));
  const { whole } = fitting(last.toReversed(), LIVE_CHARACTERS);
  const draw = (line: OutputLine): string =>
    screen.styleTable.paint(line.slice(0, LIVE_WIDTH)) + (line.text.length > LIVE_WIDTH ? '…' : '');
  return {
    text: joined(whole.toReversed().map(draw)),
    firstLine: screen.firstRecent + screen.recent.length - whole.length,
  };
}
