import { Display, type Scene } from './display.ts';
import type { Look } from './repairs/pen.ts';
import type { Key } from './terminal/keyboard.ts';
import type { Terminal } from './terminal/terminal.ts';

/** What fills a stage: the dashboard, a replay or the board. */
export interface Performer {
  scene(columns: number, rows: number): Scene;
  key(key: Key): void;
  /** How soon the scene changes by itself, as a clock does. Undefined when it is still. */
  tickMs(): number | undefined;
}

const FRAME_MS = 100;

/** Decides when to draw: at once for a key, a few times a second for anything else, and never when nothing changes. */
export class Stage {
  private readonly display: Display;
  private performer?: Performer;
  private timer?: NodeJS.Timeout;
  private dueAt = Infinity;
  private drawnAt = 0;
  private isWriting = false;
  private isWanted = false;

  constructor(
    readonly terminal: Terminal,
    look: Look,
  ) {
    this.display = new Display(look);
  }

  /** Resolves once the first frame is on the terminal. */
  open(performer: Performer): Promise<void> {
    this.performer = performer;
    const onKey = (key: Key): void => {
      this.performer?.key(key);
      this.drawNow();
    };
    this.terminal.open(onKey, () => this.repaint());
    this.draw();
    return this.terminal.write('');
  }

  async close(): Promise<void> {
    this.performer = undefined;
    clearTimeout(this.timer);
    await this.terminal.close();
  }

  /** After the keys that came with this one, and whatever promises they settled. */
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

  /** By OSC 52, which reaches the user's own clipboard through ssh and tmux. */
  copy(text: string): void {
    void this.terminal.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  repaint(): void {
    this.display.forget();
    this.drawSoon();
  }

  private drawAt(time: number): void {
    if (time >= this.dueAt || !this.performer) return;
    clearTimeout(this.timer);
    this.dueAt = time;
    this.timer = setTimeout(() => this.drawNow(), Math.max(0, time - Date.now()));
  }

  /** One frame is in flight at most. A terminal that is slow to take it gets the newest scene next, and no backlog. */
  private draw(): void {
    const { performer, terminal } = this;
    clearTimeout(this.timer);
    Object.assign(this, { dueAt: Infinity, drawnAt: Date.now(), isWanted: false });
    if (!performer) return;
    const { columns, rows } = terminal;
    const bytes = this.display.show(performer.scene(columns, rows), columns, rows);
    const tick = performer.tickMs();
    if (tick) this.drawAt((Math.floor(Date.now() / tick) + 1) * tick + 1);
    if (!bytes) return;
    this.isWriting = true;
    void terminal.write(bytes).then(() => {
      this.isWriting = false;
      if (this.isWanted) this.draw();
    });
  }
}
