import { existsSync, watch, type FSWatcher } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { journalFile, sessionFolder } from '../journal/folders.ts';
import { reachEngine } from '../journal/lock.ts';
import { JournalReader } from '../journal/reader.ts';
import type { Event } from '../protocol/events.ts';
import { lineSplitter, type Frame } from '../protocol/frames.ts';
import type { Intent, Invocation, Reply } from '../protocol/intents.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { UsageError, messageOf } from '../text/errors.ts';
import type { Link, Update } from './link.ts';
import { Requests } from './requests.ts';
import { startEngine } from './start-engine.ts';

export interface LocalSession {
  id: string;
  cwd: string;
  /** The settings for an engine that this viewer starts. */
  invocation(): Invocation;
  /** Whether they also replace those of an engine that is running: yes to resume, no to attach. */
  takesOver: boolean;
}

const START_TRIES = 40;
const RETRY_MS = 50;

/** Follows a session on this machine: the past from its journal, the present from its engine, if it has one. */
export class LocalLink implements Link {
  private readonly reader: JournalReader;
  private onUpdate: (update: Update) => void = () => {};
  private seq = 0;
  private connection?: { socket: Socket; requests: Requests };
  private mustConfigure: boolean;
  private otherVersion?: string;
  private watcher?: FSWatcher;
  private isClosed = false;
  /** Connecting is done one attempt at a time. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly session: LocalSession) {
    this.reader = new JournalReader(journalFile(session.id));
    this.mustConfigure = session.takesOver;
  }

  async open(onUpdate: (update: Update) => void): Promise<void> {
    this.onUpdate = onUpdate;
    await this.inTurn(() => this.follow());
    const damage = this.reader.damageReport();
    if (damage) onUpdate({ kind: 'notice', level: 'warning', text: damage });
  }

  async send(intent: Intent): Promise<Reply> {
    try {
      if (intent.type === 'stop')
        return (await this.inTurn(async () => this.connection))?.requests.send(intent) ?? { ok: true };
      return await (await this.inTurn(() => this.engine())).send(intent);
    } catch (error) {
      return { ok: false, text: messageOf(error), usage: error instanceof UsageError };
    }
  }

  close(): void {
    this.isClosed = true;
    this.watcher?.close();
    this.connection?.socket.end();
  }

  private inTurn<Value>(job: () => Promise<Value>): Promise<Value> {
    const result = this.queue.then(job);
    this.queue = result.catch(() => {});
    return result;
  }

  private async engine(): Promise<Requests> {
    for (let tries = 0; !this.connection; tries++) {
      await this.follow();
      if (this.connection) break;
      if (this.otherVersion) throw new Error(this.versionNotice());
      if (tries === START_TRIES) throw new Error("The session's engine doesn't answer. Try again in a moment.");
      if (tries > 1) await sleep(RETRY_MS);
      await startEngine(this.session.id, this.session.cwd);
      this.mustConfigure = true;
    }
    const { requests } = this.connection;
    if (this.mustConfigure) {
      const reply = await requests.send({ type: 'configure', invocation: this.session.invocation() });
      if (!reply.ok) throw reply.usage ? new UsageError(reply.text) : new Error(reply.text);
      this.mustConfigure = false;
    }
    return requests;
  }

  /** Connects if there is an engine; otherwise reads the journal, and watches for one. */
  private async follow(): Promise<void> {
    if (this.connection || this.isClosed) return;
    const folder = sessionFolder(this.session.id);
    if (!this.watcher && existsSync(folder))
      this.watcher = watch(folder, () => this.followLater()).on('error', () => {});
    const holder = await reachEngine(this.session.id);
    if (holder && (await this.greet(holder.socket))) {
      this.watcher?.close();
      this.watcher = undefined;
    } else {
      if (!holder) this.otherVersion = undefined;
      this.readJournal();
      this.onUpdate({ kind: 'flight', updates: [] });
    }
    if (this.isClosed) this.close();
    else this.onUpdate({ kind: 'caught_up', engine: Boolean(this.connection ?? this.otherVersion) });
  }

  private followLater(): void {
    this.inTurn(() => this.follow()).catch((error: unknown) => {
      this.onUpdate({ kind: 'notice', level: 'error', text: messageOf(error) });
    });
  }

  /** The engine sends every event after its `hello`, so reading the journal then leaves no gap. */
  private greet(socket: Socket): Promise<boolean> {
    const requests = new Requests((line) => socket.write(line));
    return new Promise((resolve) => {
      const take = (frame: Frame): void => {
        if (frame.kind === 'hello') this.meet(frame.version, socket);
        else if (socket.destroyed) return;
        else if (frame.kind === 'event') this.deliver(frame.event);
        else if (frame.kind === 'reply') requests.settle(frame.id, frame.reply);
        else if (frame.kind === 'fatal') this.onUpdate({ kind: 'notice', level: 'error', text: frame.text });
        else this.onUpdate(frame);
        if (frame.kind !== 'flight') return;
        this.connection = { socket, requests };
        resolve(true);
      };
      socket.setEncoding('utf8').on(
        'data',
        lineSplitter((line) => take(JSON.parse(line) as Frame)),
      );
      socket.on('close', () => {
        resolve(false);
        if (this.connection?.socket !== socket) return;
        this.connection = undefined;
        if (!this.isClosed) this.readJournal();
        requests.abandon('The engine stopped before it answered.');
        this.followLater();
      });
    });
  }

  private meet(version: string, socket: Socket): void {
    if (version === WILK_VERSION) return this.readJournal();
    socket.destroy();
    if (this.otherVersion === version) return;
    this.otherVersion = version;
    this.onUpdate({ kind: 'notice', level: 'warning', text: this.versionNotice() });
  }

  private versionNotice(): string {
    const remedy = `To act on it, run "wilk tasks stop ${this.session.id}" and resume it.`;
    return `This session's engine is Wilk ${this.otherVersion}, and this is ${WILK_VERSION}: showing its journal only. ${remedy}`;
  }

  private readJournal(): void {
    this.reader.read((event) => this.deliver(event));
  }

  private deliver(event: Event): void {
    if (event.seq <= this.seq) return;
    this.seq = event.seq;
    this.onUpdate({ kind: 'event', event });
  }
}
