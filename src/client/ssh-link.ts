import { setTimeout as sleep } from 'node:timers/promises';
import { isEvent } from '../journal/reader.ts';
import type { Event } from '../protocol/events.ts';
import type { Intent, IntentReply } from '../protocol/intents.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { UsageError, messageOf } from '../text/errors.ts';
import type { Link, Update } from './link.ts';
import type { RelayLine } from './relay.ts';
import { Requests, errorOf } from './requests.ts';
import { PermanentFailure, SshProcess } from './ssh-process.ts';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;
const NO_REPLY = 'The link dropped before the answer came. Once it is back, the log shows whether this arrived.';

/** Follows a session on another machine through `wilk relay`, and reconnects whenever the link drops. */
export class SshLink implements Link {
  private ssh?: SshProcess;
  private readonly requests = new Requests((line) => this.ssh?.write(line));
  private readonly early: Update[] = [];
  private onUpdate = (update: Update): void => void this.early.push(update);
  private last?: Event;
  /** After a reconnect, the relay resends this event first, to verify that both ends have the same journal. */
  private overlap?: Event;
  private settleConnect?: (failure?: Error) => void;
  /** Why nothing can be sent, while that is so. */
  private outage?: string = 'The link is not up yet.';
  private otherVersion?: string;
  private readonly closing = new AbortController();

  /** `session` is any name for it at first, and its id once connected. */
  constructor(
    private readonly destination: string,
    public session: string,
  ) {}

  /** The first connection, during which ssh may ask for a password on the terminal. Call it before `open`. */
  async connect(onStderr: (text: string) => void): Promise<void> {
    await this.connectOnce(onStderr);
    void this.keepConnected();
  }

  async open(onUpdate: (update: Update) => void): Promise<void> {
    this.onUpdate = onUpdate;
    for (const update of this.early.splice(0)) onUpdate(update);
  }

  async send(intent: Intent): Promise<IntentReply> {
    return this.outage ? { ok: false, text: `Nothing was sent. ${this.outage}` } : this.requests.send(intent);
  }

  close(): void {
    this.closing.abort();
    this.ssh?.end();
  }

  /** Resolves when caught up. */
  private async connectOnce(onStderr?: (text: string) => void): Promise<void> {
    const { destination, session, last } = this;
    this.overlap = last;
    const caughtUp = new Promise<Error | undefined>((resolve) => (this.settleConnect = resolve));
    const after = last ? last.seq - 1 : 0;
    const ssh = (this.ssh = new SshProcess({
      destination,
      session,
      after,
      onStderr,
      onLine: (line) => this.take(line),
    }));
    try {
      const hello = await ssh.hello;
      if ('refusal' in hello) throw errorOf({ text: `On ${destination}: ${hello.refusal}`, usage: hello.usage });
      this.session = hello.id;
      this.checkVersion(hello.version);
      const failure = await Promise.race([caughtUp, ssh.ended]);
      if (failure) throw failure;
    } catch (error) {
      ssh.end();
      throw error;
    }
  }

  private async keepConnected(): Promise<void> {
    const { signal } = this.closing;
    for (let delay = FIRST_RETRY_MS, failure: unknown = await this.ssh?.ended; ;) {
      const isPermanent = failure instanceof PermanentFailure || failure instanceof UsageError;
      // The dashboard has one line for an outage, and cuts off its end.
      const why = messageOf(failure);
      this.outage = isPermanent ? `${why} Leave, and attach again.` : `Reconnecting… ${why}`;
      this.requests.abandon(NO_REPLY, { endedEngine: false });
      if (signal.aborted) return;
      if (isPermanent) return this.giveUp(this.outage);
      this.onUpdate({ kind: 'reconnecting', text: this.outage });
      try {
        await sleep(delay, undefined, { signal });
        await this.connectOnce();
        delay = FIRST_RETRY_MS;
        failure = await this.ssh?.ended;
      } catch (error) {
        delay = Math.min(2 * delay, MAX_RETRY_MS);
        failure = error;
      }
    }
  }

  private giveUp(text: string): void {
    this.onUpdate({ kind: 'notice', level: 'error', text });
    this.onUpdate({ kind: 'caught_up', engine: false });
  }

  private checkVersion(version: string): void {
    if (version === WILK_VERSION || version === this.otherVersion) return;
    this.otherVersion = version;
    const text = `${this.destination} has Wilk ${version}, and this is ${WILK_VERSION}. Some of the session may not show.`;
    this.onUpdate({ kind: 'notice', level: 'warning', text });
  }

  private take(value: unknown): void {
    // Something else wrote into the stream, and may have corrupted an event. Reconnecting loses none.
    if (typeof value !== 'object' || value === null) return this.ssh?.end();
    const line = value as RelayLine;
    if (line.kind === 'reply') return this.requests.settle(line.id, line.reply);
    if (line.kind === 'event') return this.takeEvent(line.event);
    if (line.kind === 'caught_up') {
      if (this.overlap) return this.failOnMismatch();
      this.outage = undefined;
      this.settleConnect?.();
    }
    this.onUpdate(line);
  }

  private takeEvent(event: unknown): void {
    if (!isEvent(event)) return;
    if (this.overlap && JSON.stringify(event) !== JSON.stringify(this.overlap)) return this.failOnMismatch();
    if (!this.overlap) this.onUpdate({ kind: 'event', event });
    this.overlap = undefined;
    this.last = event;
  }

  private failOnMismatch(): void {
    this.settleConnect?.(new PermanentFailure(`${this.destination} lost the session's last moments in a crash.`));
    this.ssh?.end();
  }
}
