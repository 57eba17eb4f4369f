import xterm, { type IBufferCell, type IBufferLine, type IMarker } from '@xterm/headless';
import type { TerminalSize } from '../../exec/terminal.ts';

const SCROLLBACK = 1000;

function colourCodes(layer: 38 | 48, isDefault: boolean, isRgb: boolean, colour: number): number[] {
  if (isDefault) return [];
  return isRgb ? [layer, 2, colour >> 16, (colour >> 8) & 255, colour & 255] : [layer, 5, colour];
}

function styleOf(cell: IBufferCell): string {
  const flags = { 1: cell.isBold(), 2: cell.isDim(), 3: cell.isItalic(), 4: cell.isUnderline(), 7: cell.isInverse() };
  return [
    0,
    ...Object.entries(flags).flatMap(([code, isSet]) => (isSet ? [code] : [])),
    ...colourCodes(38, cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
    ...colourCodes(48, cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
  ].join(';');
}

/** What a program on a terminal shows. A line that wraps is one line in every text, so that a key in it can be masked. */
export class TerminalScreen {
  private readonly terminal: xterm.Terminal;
  /** The cursor's line when the text was last read. */
  private lastRead?: IMarker;
  private lastInput?: { top?: IMarker; text: string };

  /** `reply` takes the terminal's answers to a program's queries, which some programs wait for. */
  constructor({ columns, rows }: TerminalSize, reply: (keys: string) => void) {
    this.terminal = new xterm.Terminal({ cols: columns, rows, scrollback: SCROLLBACK, allowProposedApi: true });
    this.terminal.onData(reply);
  }

  get size(): TerminalSize {
    return { columns: this.terminal.cols, rows: this.terminal.rows };
  }

  get cursor(): { x: number; y: number } {
    const { cursorX: x, cursorY: y } = this.terminal.buffer.active;
    return { x, y };
  }

  get cursorLine(): string {
    const { baseY, cursorY } = this.terminal.buffer.active;
    return this.terminal.buffer.active.getLine(baseY + cursorY)?.translateToString(true) ?? '';
  }

  write(bytes: Buffer): Promise<void> {
    return new Promise((resolve) => this.terminal.write(bytes, resolve));
  }

  resize({ columns, rows }: TerminalSize): void {
    this.terminal.resize(columns, rows);
  }

  /** Keys as the program has asked to get them. */
  encode(keys: string): string {
    const { applicationCursorKeysMode, bracketedPasteMode } = this.terminal.modes;
    const withArrows = keys.replace(/\x1b[[O]([A-DHF])/g, applicationCursorKeysMode ? '\x1bO$1' : '\x1b[$1');
    return bracketedPasteMode ? withArrows : withArrows.replace(/\x1b\[20[01]~/g, '');
  }

  /** The screen, after any lines that scrolled off it since the last read. */
  read(): string {
    const { baseY, type } = this.terminal.buffer.active;
    const text = this.textFrom(type === 'normal' ? Math.min(baseY, this.lastRead?.line ?? 0) : 0);
    if (type === 'alternate') return text;
    this.lastRead?.dispose();
    this.lastRead = this.terminal.registerMarker();
    return text;
  }

  /** All that the terminal still remembers. */
  transcript(): string {
    return this.textFrom(0);
  }

  noteInput(): void {
    const { baseY, cursorY } = this.terminal.buffer.active;
    this.lastInput?.top?.dispose();
    this.lastInput = { top: this.terminal.registerMarker(-cursorY), text: this.textFrom(baseY) };
  }

  /** What has appeared since `noteInput`, so that an old prompt is not taken for a new one. Of a full-screen program, all. */
  sinceInput(): string {
    if (this.terminal.buffer.active.type === 'alternate') return this.textFrom(0);
    const { top, text: before = '' } = this.lastInput ?? {};
    const now = this.textFrom(top?.line ?? 0);
    let same = 0;
    while (same < before.length && before[same] === now[same]) same++;
    return now.slice(same);
  }

  /** The screen with its colours, for viewers. */
  painted(): string {
    const cell = this.terminal.buffer.active.getNullCell();
    return this.joined(this.terminal.buffer.active.baseY, (line, wrapsOn) => {
      let [text, shown, style] = ['', '', '0'];
      for (let x = 0; x < this.terminal.cols; x++) {
        line.getCell(x, cell);
        if (!cell.getWidth()) continue;
        const wanted = cell.isAttributeDefault() ? '0' : styleOf(cell);
        text += `${wanted === style ? '' : `\x1b[${wanted}m`}${cell.getChars() || ' '}`;
        style = wanted;
        const isVisible = wrapsOn || cell.getChars().trim() || !cell.isBgDefault() || cell.isInverse();
        if (isVisible) shown = style === '0' ? text : `${text}\x1b[0m`;
      }
      return shown;
    });
  }

  private textFrom(first: number): string {
    // Full-screen programs pad their lines. One space stays, since a prompt ends with it.
    const withoutPadding = (text: string): string => (text.endsWith('  ') ? text.trimEnd() : text);
    const lines = this.joined(first, (line) => line.translateToString(true)).split('\n');
    return lines.map(withoutPadding).join('\n').replace(/\n+$/, '');
  }

  private joined(first: number, draw: (line: IBufferLine, wrapsOn: boolean) => string): string {
    const buffer = this.terminal.buffer.active;
    let text = '';
    for (let y = Math.max(0, first); y < buffer.length; y++) {
      const [line, wrapsOn] = [buffer.getLine(y), buffer.getLine(y + 1)?.isWrapped ?? false];
      if (line) text += draw(line, wrapsOn) + (wrapsOn ? '' : '\n');
    }
    return text.slice(0, -1);
  }
}
