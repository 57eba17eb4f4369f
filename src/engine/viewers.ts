import type { Socket } from 'node:net';
import type { Event } from '../protocol/events.ts';
import { encodeLine, type Frame } from '../protocol/frames.ts';
import type { Live } from '../protocol/live.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import type { Recorder } from './recorder.ts';

const MERGE_MS = 80;
/** A viewer this far behind is dropped. It comes back by itself, and reads what it missed from the journal. */
const MOST_UNSENT_BYTES = 16 << 20;

/** Sends events and live updates to whoever is watching, and waits for none of them. */
export class Viewers {
  private readonly sockets = new Set<Socket>();
  private readonly lagging = new WeakSet<Socket>();
  private readonly unsent = new Map<string, Live>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly recorder: Recorder) {
    recorder.onEvent((event) => this.sendEvent(event));
  }

  get count(): number {
    return this.sockets.size;
  }

  add(socket: Socket): void {
    this.flush();
    this.sockets.add(socket);
    this.send(socket, { kind: 'hello', version: WILK_VERSION });
    this.sendFlight(socket);
    socket.on('drain', () => {
      if (!this.lagging.has(socket)) return;
      this.flush();
      this.lagging.delete(socket);
      this.sendFlight(socket);
    });
    socket.on('close', () => this.sockets.delete(socket));
  }

  live(update: Live): void {
    this.recorder.state.flight.apply(update);
    const key = `${update.type} ${'agent' in update ? update.agent : 'node' in update ? update.node : ''}`;
    const earlier = this.unsent.get(key);
    if (update.type === 'request') this.unsent.delete(`delta ${update.agent}`);
    if (update.type === 'delta' && earlier?.type === 'delta') {
      this.unsent.set(key, {
        ...update,
        text: earlier.text + update.text,
        reasoning: earlier.reasoning + update.reasoning,
      });
    } else this.unsent.set(key, update);
    this.timer ??= setTimeout(() => this.flush(), MERGE_MS);
  }

  send(socket: Socket, frame: Frame): void {
    this.write([socket], frame);
  }

  broadcast(frame: Frame): void {
    this.write([...this.sockets], frame);
  }

  private sendEvent(event: Event): void {
    this.flush();
    this.broadcast({ kind: 'event', event });
  }

  private sendFlight(socket: Socket): void {
    this.send(socket, { kind: 'flight', updates: this.recorder.state.flight.snapshot() });
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.unsent.size) return;
    for (const socket of this.sockets) if (socket.writableNeedDrain) this.lagging.add(socket);
    const ready = [...this.sockets].filter((socket) => !this.lagging.has(socket));
    for (const update of this.unsent.values()) this.write(ready, { kind: 'live', update });
    this.unsent.clear();
  }

  private write(sockets: Socket[], frame: Frame): void {
    if (!sockets.length) return;
    const line = this.recorder.secrets.mask(encodeLine(frame));
    for (const socket of sockets) {
      if (socket.writableLength > MOST_UNSENT_BYTES) socket.destroy();
      else if (socket.writable) socket.write(line);
    }
  }
}
