import type { Duplex } from 'node:stream';
import type { Frame } from '../protocol/frames.ts';
import type { Greeting } from '../protocol/handshake.ts';
import type { Live } from '../protocol/live.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { LiveUpdates } from './live-updates.ts';
import type { Recorder } from './recorder.ts';

const MERGE_MS = 100;
/** A viewer this far behind is dropped. It comes back by itself, and reads what it missed from the journal. */
const MOST_UNSENT_BYTES = 4 << 20;

/** Sends events and live updates to whoever is connected, and waits for none of them. */
export class Viewers {
  private readonly sockets = new Map<Duplex, Greeting>();
  private readonly lagging = new WeakSet<Duplex>();
  private readonly updates: LiveUpdates;
  private readonly leaveListeners: (() => void)[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly recorder: Recorder) {
    this.updates = new LiveUpdates(recorder.secrets);
    recorder.onEvent((event) => {
      this.flush();
      this.broadcast({ kind: 'event', event });
    });
  }

  get count(): number {
    return this.sockets.size;
  }

  get isWatched(): boolean {
    return [...this.sockets.values()].some(({ watching }) => watching);
  }

  onLeave(listener: () => void): void {
    this.leaveListeners.push(listener);
  }

  /** A viewer of another version is told this one's, and no more: it must not keep an outdated engine alive. */
  admit(socket: Duplex, greeting: Greeting): boolean {
    this.flush();
    this.send(socket, { kind: 'hello', version: WILK_VERSION, journalBytes: this.recorder.journal?.length ?? 0 });
    if (greeting.version !== WILK_VERSION) return false;
    this.sockets.set(socket, greeting);
    this.sendFlight(socket);
    socket.on('drain', () => {
      if (!this.lagging.has(socket)) return;
      this.flush();
      this.lagging.delete(socket);
      this.sendFlight(socket);
    });
    socket.on('close', () => {
      this.sockets.delete(socket);
      for (const listener of this.leaveListeners) listener();
    });
    return true;
  }

  live(update: Live): void {
    this.recorder.state.flight.apply(this.updates.add(update));
    this.timer ??= setTimeout(() => this.flush(), MERGE_MS);
  }

  send(socket: Duplex, frame: Frame): void {
    this.write([socket], frame);
  }

  broadcast(frame: Frame): void {
    this.write([...this.sockets.keys()], frame);
  }

  private sendFlight(socket: Duplex): void {
    this.send(socket, { kind: 'flight', updates: this.recorder.state.flight.snapshot() });
  }

  private flush(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    const sockets = [...this.sockets.keys()];
    for (const socket of sockets) if (socket.writableNeedDrain) this.lagging.add(socket);
    const ready = sockets.filter((socket) => !this.lagging.has(socket));
    for (const update of this.updates.take()) this.write(ready, { kind: 'live', update });
  }

  private write(sockets: Duplex[], frame: Frame): void {
    if (!sockets.length) return;
    const line = this.recorder.secrets.encodeLine(frame);
    for (const socket of sockets) {
      if (socket.writableLength > MOST_UNSENT_BYTES) socket.destroy();
      else if (socket.writable) socket.write(line);
    }
  }
}
