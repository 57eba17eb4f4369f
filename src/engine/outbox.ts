import type { Duplex } from 'node:stream';

/** A call makes a burst of events, and waking a viewer for each of them would slow the work. */
const GATHER_MS = 15;
/** A viewer this far behind is dropped. It comes back by itself, and reads what it missed from the journal. */
const MOST_UNSENT_BYTES = 4 << 20;

/** The lines on their way to one viewer. */
export class Outbox {
  /** It has missed live updates, and gets the whole live state once it has caught up. */
  isLagging = false;
  private gathered = '';
  private timer?: NodeJS.Timeout;

  constructor(readonly socket: Duplex) {}

  add(line: string): void {
    this.gathered += line;
    this.timer ??= setTimeout(() => this.send(), GATHER_MS);
  }

  send(): void {
    const { socket, gathered } = this;
    clearTimeout(this.timer);
    Object.assign(this, { timer: undefined, gathered: '' });
    if (socket.writableLength > MOST_UNSENT_BYTES) socket.destroy();
    else if (gathered && socket.writable) socket.write(gathered);
  }
}
