import type { Duplex } from 'node:stream';
import type { Frame } from '../protocol/frames.ts';
import type { Greeting } from '../protocol/handshake.ts';
import type { Live } from '../protocol/live.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { LiveUpdates } from './live-updates.ts';
import { Outbox } from './outbox.ts';
import type { Recorder } from './recorder.ts';

const MERGE_MS = 100;

/** Sends events and live updates to whoever is connected, and waits for none of them. */
export class Viewers {
  private readonly admitted = new Map<Outbox, Greeting>();
  private readonly updates: LiveUpdates;
  private readonly leaveListeners: (() => void)[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly recorder: Recorder) {
    this.updates = new LiveUpdates(recorder.secrets);
    recorder.onEvent((event) => {
      this.postUpdates();
      this.broadcast({ kind: 'event', event });
    });
  }

  get count(): number {
    return this.admitted.size;
  }

  get isWatched(): boolean {
    return [...this.admitted.values()].some(({ watching }) => watching);
  }

  onLeave(listener: () => void): void {
    this.leaveListeners.push(listener);
  }

  /**
   * Gives the way to answer that viewer. One of another version is told this one's, and is not admitted: it must not
   * keep an outdated engine alive.
   */
  admit(socket: Duplex, greeting: Greeting): ((frame: Frame) => void) | undefined {
    const outbox = new Outbox(socket);
    const send = (frame: Frame): void => {
      this.post([outbox], frame);
      outbox.send();
    };
    const sendLiveState = (): void => send({ kind: 'live_state', updates: this.recorder.state.live.snapshot() });
    this.postUpdates();
    send({ kind: 'hello', version: WILK_VERSION, journalBytes: this.recorder.journal?.length ?? 0 });
    if (greeting.version !== WILK_VERSION) return undefined;
    this.admitted.set(outbox, greeting);
    sendLiveState();
    socket.on('drain', () => {
      if (!outbox.isLagging) return;
      this.postUpdates();
      outbox.isLagging = false;
      sendLiveState();
    });
    socket.on('close', () => {
      this.admitted.delete(outbox);
      for (const listener of this.leaveListeners) listener();
    });
    return send;
  }

  live(update: Live): void {
    this.recorder.state.live.apply(this.updates.add(update));
    this.timer ??= setTimeout(() => this.flush(), MERGE_MS);
  }

  broadcast(frame: Frame): void {
    this.post([...this.admitted.keys()], frame);
  }

  /** Sends all that is waiting, now. */
  flush(): void {
    this.postUpdates();
    for (const outbox of this.admitted.keys()) outbox.send();
  }

  private postUpdates(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    const outboxes = [...this.admitted.keys()];
    for (const outbox of outboxes) outbox.isLagging ||= outbox.socket.writableNeedDrain;
    const ready = outboxes.filter(({ isLagging }) => !isLagging);
    for (const update of this.updates.take()) this.post(ready, { kind: 'live', update });
  }

  private post(outboxes: Outbox[], frame: Frame): void {
    if (!outboxes.length) return;
    const line = this.recorder.secrets.encodeLine(frame);
    for (const outbox of outboxes) outbox.add(line);
  }
}
