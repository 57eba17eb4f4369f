import type { Duplex } from 'node:stream';
import type { Frame } from '../protocol/frames.ts';
import type { Greeting } from '../protocol/handshake.ts';
import type { Live } from '../protocol/live.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import type { Recorder } from './recorder.ts';
import type { Secrets } from '../runtime/secrets.ts';

type Masker = (piece: string) => string;

/** Live updates on their way out: masked, and merged until they are taken. */
class LiveUpdates {
  private readonly unsent = new Map<string, Live>();
  private readonly maskers = new Map<string, { text: Masker; reasoning: Masker }>();

  constructor(private readonly secrets: Secrets) {}

  /** Gives the update as viewers may see it. */
  add(raw: Live): Live {
    const update = this.masked(raw);
    const key = `${update.type} ${'agent' in update ? update.agent : 'node' in update ? update.node : ''}`;
    const earlier = this.unsent.get(key);
    if (update.type === 'request') this.unsent.delete(`delta ${update.agent}`);
    if (update.type === 'delta' && earlier?.type === 'delta') {
      const [text, reasoning] = [earlier.text + update.text, earlier.reasoning + update.reasoning];
      this.unsent.set(key, { ...update, text, reasoning });
    } else this.unsent.set(key, update);
    return update;
  }

  take(): Live[] {
    const updates = [...this.unsent.values()];
    this.unsent.clear();
    return updates;
  }

  /** A key may arrive in pieces, none of which is the key. */
  private masked(update: Live): Live {
    const { secrets, maskers } = this;
    if (update.type === 'request') maskers.delete(update.agent);
    if (update.type === 'output') return { ...update, text: secrets.maskUnfinished(update.text) };
    if (update.type === 'terminal') return { ...update, text: secrets.mask(update.text) };
    if (update.type !== 'delta') return update;
    const mask = maskers.get(update.agent) ?? { text: secrets.streamMasker(), reasoning: secrets.streamMasker() };
    maskers.set(update.agent, mask);
    return { ...update, text: mask.text(update.text), reasoning: mask.reasoning(update.reasoning) };
  }
}

/** A call makes a burst of events, and waking a viewer for each of them would slow the work. */
const GATHER_MS = 15;
/** A viewer this far behind is dropped. It comes back by itself, and reads what it missed from the journal. */
const MOST_UNSENT_BYTES = 4 << 20;

/** The lines on their way to one viewer. */
class Outbox {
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
   * Returns a function that sends to that viewer. A viewer of another version gets only `hello`, since it must not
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
