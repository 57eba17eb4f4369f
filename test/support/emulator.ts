import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { keyDecoder } from '../../widgets/terminal/keyboard.ts';
import type { Terminal } from '../../widgets/render-loop.ts';

export const KEYS = {
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
  enter: '\r',
  tab: '\t',
  backtab: '\x1b[Z',
  backspace: '\x7f',
};
export const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) & 0x1f);

/** A terminal in memory: xterm.js interprets what is written, and Wilk's own decoder what is typed. */
export class Emulator implements Terminal {
  readonly xterm: xterm.Terminal;
  /** All that was written. */
  bytes = '';
  title = '';
  /** While set, the terminal has stopped reading. */
  stall?: Promise<unknown>;
  type: (bytes: string) => void = () => {};
  escape = () => {};
  private onRepaint = () => {};

  constructor(
    public columns: number,
    public rows: number,
  ) {
    this.xterm = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.unicode.activeVersion = '11';
    this.xterm.onTitleChange((title) => (this.title = title));
    this.xterm.write('\x1b[?1049h\x1b[?7l');
  }

  open(onKey, onRepaint) {
    Object.assign(this, { type: keyDecoder(onKey), escape: () => onKey({ name: 'escape' }), onRepaint });
  }

  async write(text: string) {
    this.bytes += text;
    await this.stall;
    await new Promise<void>((resolve) => this.xterm.write(text, resolve));
  }

  async lend(work) {
    await work();
  }

  async suspend() {}

  async close() {}

  resize(columns: number, rows: number) {
    Object.assign(this, { columns, rows });
    this.xterm.resize(columns, rows);
    this.onRepaint();
  }

  cell(x: number, y: number) {
    return this.xterm.buffer.active.getLine(y)!.getCell(x)!;
  }

  lines() {
    return Array.from({ length: this.rows }, (_, y) =>
      this.xterm.buffer.active.getLine(y)!.translateToString(true).trimEnd(),
    );
  }

  screen() {
    return this.lines().join('\n');
  }
}
