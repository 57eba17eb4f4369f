import { Display, type Scene } from './display.ts';
import type { BlessedScreen } from './element.ts';
import type { PaintOptions } from './paint/pen.ts';
import { clipboardSequence } from './terminal/clipboard.ts';
import type { Key } from './terminal/keyboard.ts';

/** What a screen needs of a terminal. */
export interface Terminal {
  readonly columns: number;
  readonly rows: number;
  /** Takes the terminal over. `onRepaint` means that its size changed, or that what it showed is lost. */
  open(onKey: (key: Key) => void, onRepaint: () => void): void;
  /** Resolves once the terminal has taken it. */
  write(text: string): Promise<void>;
  /** Gives the terminal back for as long as `work` takes. */
  lend(work: () => Promise<unknown>): Promise<void>;
  suspend(): Promise<void>;
  /** Leaves the terminal as it was found. */
  close(): Promise<void>;
}

/** What a render loop shows: the dashboard, a replay or the board. */
export interface Screen {
  /** Brings the widgets up to date. They are rendered next. */
  scene(columns: number, rows: number): Scene;
  key(key: Key): void;
  /** How soon the scene changes by itself, as a clock does. Undefined when it is still. */
  tickMs(): number | undefined;
}

const FRAME_MS = 100;

/** Decides when to draw: at once for a key, a few times a second for anything else, and never when nothing changes. */
export class RenderLoop {
  private readonly display: Display;
  private screen?: Screen;
  private timer?: NodeJS.Timeout;
  private dueAt = Infinity;
  private drawnAt = 0;
  private isWriting = false;
  private isWanted = false;

  constructor(
    readonly terminal: Terminal,
    options: PaintOptions,
  ) {
    this.display = new Display(options);
  }

  /** What a screen's widgets are made on. */
  get blessedScreen(): BlessedScreen {
    return this.display.screen;
  }

  /** Resolves once the first frame is on the terminal. A later screen takes the earlier one's place. */
  async open(screen: Screen): Promise<void> {
    const isOpen = this.screen !== undefined;
    this.screen = screen;
    const onKey = (key: Key): void => {
      this.screen?.key(key);
      this.drawNow();
    };
    if (!isOpen) this.terminal.open(onKey, () => this.repaint());
    this.draw();
    await this.terminal.write('');
    // A key that was typed ahead is echoed first, since the caller goes on to load more code.
    await this.terminal.write('');
  }

  async close(): Promise<void> {
    this.screen = undefined;
    clearTimeout(this.timer);
    await this.terminal.close();
  }

  /** Draws on the next event-loop turn, so that a burst of keys gives one frame. */
  drawNow(): void {
    if (this.isWanted) return;
    this.isWanted = true;
    if (!this.isWriting) setImmediate(() => this.draw());
  }

  drawSoon(): void {
    this.drawAt(this.drawnAt + FRAME_MS);
  }

  ring(): void {
    void this.terminal.write('\x07');
  }

  copy(text: string): void {
    void this.terminal.write(clipboardSequence(text));
  }

  repaint(): void {
    this.display.invalidate();
    this.drawSoon();
  }

  private drawAt(time: number): void {
    if (time >= this.dueAt || !this.screen) return;
    clearTimeout(this.timer);
    this.dueAt = time;
    this.timer = setTimeout(() => this.drawNow(), Math.max(0, time - Date.now()));
  }

  /** One frame is in flight at most. A terminal that is slow to take it gets the newest scene next, and no backlog. */
  private draw(): void {
    const { screen, terminal } = this;
    clearTimeout(this.timer);
    Object.assign(this, { dueAt: Infinity, drawnAt: Date.now(), isWanted: false });
    if (!screen) return;
    const { columns, rows } = terminal;
    const bytes = this.display.show(screen.scene(columns, rows), columns, rows);
    const tick = screen.tickMs();
    if (tick) this.drawAt((Math.floor(Date.now() / tick) + 1) * tick + 1);
    if (!bytes) return;
    this.isWriting = true;
    void terminal.write(bytes).then(() => {
      this.isWriting = false;
      if (this.isWanted) this.draw();
    });
  }
}
