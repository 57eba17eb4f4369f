import { setTimeout as sleep } from 'node:timers/promises';
import { UNCONFIGURED } from '../protocol/handshake.ts';
import type { Intent, Invocation, IntentReply } from '../protocol/intents.ts';
import { withSwitches } from '../protocol/mode.ts';
import { UsageError, messageOf } from '../text/errors.ts';
import { Connection, type PushedFrame } from './connection.ts';
import { startEngine } from './engine-process.ts';
import { JournalFeed } from './journal-feed.ts';
import type { Link, Update } from './link.ts';
import { errorOf } from './requests.ts';

export interface LocalSession {
  id: string;
  cwd: string;
  /** The settings for an engine that has none yet. */
  invocation(): Invocation;
  /** Whether they also replace those of an engine that is running: yes to resume, no to attach. */
  takesOver: boolean;
  /** The settings that the user changed in this viewer. They are sent again to each new or reconfigured engine. */
  switches?: Intent[];
}

const NEED_OWN_SETTINGS: Intent['type'][] = [
  'prompt',
  'run_command',
  'run_plan',
  'reply',
  'reply_pr',
  'land',
  'verify_plan',
  'tick',
  'compact',
  'switch',
  'list_models',
  'use_model',
  'use_agent',
];
const START_TRIES = 10;
const RETRY_MS = 50;

/**
 * Follows a session on this machine: the past from its journal, the present from its engine, if it has one.
 * Work that a killed engine left open is closed by starting another, which runs nothing.
 */
export class LocalLink implements Link {
  private readonly feed: JournalFeed;
  private onUpdate?: (update: Update) => void;
  private connection?: Connection;
  private recoveredAt?: number;
  private isFollowDue = false;
  private isClosed = false;
  /** Connecting is done one attempt at a time. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly session: LocalSession) {
    this.feed = new JournalFeed(session.id, (event) => this.emit({ kind: 'event', event }));
  }

  async open(onUpdate: (update: Update) => void): Promise<void> {
    this.onUpdate = onUpdate;
    await this.serially(() => this.follow());
    const text = this.feed.damageReport;
    if (text) this.emit({ kind: 'notice', level: 'warning', text });
  }

  async send(intent: Intent): Promise<IntentReply> {
    try {
      if (intent.type === 'stop')
        return (await (await this.serially(() => this.connection))?.send(intent)) ?? { ok: true };
      const sent = intent.type === 'run_command' ? { ...intent, env: this.session.invocation().env } : intent;
      const reply = await this.sendTo(await this.serially(() => this.engineFor(intent)), sent);
      if (reply.ok && (intent.type === 'switch' || intent.type === 'use_model'))
        (this.session.switches ??= []).push(intent);
      return reply;
    } catch (error) {
      return { ok: false, text: messageOf(error), usage: error instanceof UsageError };
    }
  }

  close(): void {
    this.isClosed = true;
    this.feed.unwatch();
    this.connection?.close();
  }

  private emit(update: Update): void {
    if (!this.isClosed) this.onUpdate?.(update);
  }

  private serially<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private later(work: () => Promise<unknown>): void {
    this.serially(work).catch((error: unknown) =>
      this.emit({ kind: 'notice', level: 'error', text: messageOf(error) }),
    );
  }

  /** Work runs under the flags of whoever starts it, and the settings files as they are by then. */
  private async engineFor({ type }: Intent): Promise<Connection> {
    const connection = await this.engine();
    if (this.session.takesOver && NEED_OWN_SETTINGS.includes(type)) await this.configure(connection);
    return connection;
  }

  private async engine(): Promise<Connection> {
    const { id, cwd } = this.session;
    for (let tries = 0; ; tries++) {
      if (!this.connection) await this.follow();
      if (this.isClosed) throw new Error('This viewer has left the session.');
      if (this.connection) return this.connection;
      if (this.feed.wasDeleted) throw new Error('This session has been deleted. Run "wilk" to start another.');
      if (tries === START_TRIES)
        throw new Error(`The engine doesn't answer. Run "wilk tasks stop ${id}", and try again.`);
      if (tries) await sleep(RETRY_MS * tries);
      await startEngine(id, cwd);
    }
  }

  private async sendTo(connection: Connection, intent: Intent): Promise<IntentReply> {
    const reply = await connection.send(intent);
    if (reply.ok || reply.text !== UNCONFIGURED) return reply;
    await this.configure(connection);
    return connection.send(intent);
  }

  private async configure(connection: Connection): Promise<void> {
    const { settings, ...rest } = this.session.invocation();
    const invocation = { ...rest, settings: withSwitches(settings, this.session.switches) };
    const reply = await connection.send({ type: 'configure', invocation });
    if (!reply.ok) throw errorOf(reply);
  }

  /** Connects if there is an engine; otherwise reads the journal, and watches for one. */
  private async follow(): Promise<void> {
    if (this.isClosed || this.hasUsableEngine()) return;
    if (this.onUpdate) this.feed.watch(() => this.followSoon());
    if (!this.connection) await this.connect();
    if (this.isClosed) return this.close();
    if (this.hasUsableEngine()) this.feed.unwatch();
    else if (this.onUpdate) {
      this.feed.read();
      this.emit({ kind: 'live_state', updates: [] });
      this.later(() => this.recover());
    }
    this.emit({ kind: 'caught_up', engine: this.connection !== undefined });
  }

  private hasUsableEngine(): boolean {
    return this.connection !== undefined && !this.connection.unusableReason;
  }

  private followSoon(): void {
    if (this.isFollowDue) return;
    this.isFollowDue = true;
    this.later(() => {
      this.isFollowDue = false;
      return this.follow();
    });
  }

  /** Tried once for each engine that died, so that one which can't start is not retried for ever. */
  private async recover(): Promise<void> {
    if (this.isClosed || this.connection || !this.feed.hasOpenWork || this.recoveredAt === this.feed.seq) return;
    this.recoveredAt = this.feed.seq;
    // An empty `switch` configures the new engine, unless another viewer has, so that the header shows its real mode.
    await this.sendTo(await this.engine(), { type: 'switch' });
  }

  private async connect(): Promise<void> {
    const connection = await Connection.open(this.session.id, this.onUpdate && ((frame) => this.take(frame)));
    this.connection = connection;
    const reason = connection?.unusableReason;
    if (reason)
      this.emit({ kind: 'notice', level: 'warning', text: `${reason} Until then, this is its journal only.` });
    void connection?.closed.then(() => {
      this.connection = undefined;
      this.followSoon();
    });
  }

  private take(frame: PushedFrame): void {
    // Later events must come from the socket, to stay in order with the live updates.
    if (frame.kind === 'hello') this.feed.read(frame.journalBytes);
    else if (frame.kind === 'event') this.feed.deliver(frame.event);
    else if (frame.kind === 'fatal') this.emit({ kind: 'notice', level: 'error', text: frame.text });
    else this.emit(frame);
  }
}
