import { reachEngine, type LockHolder } from '../journal/lock.ts';
import { encodeLine, lineSplitter, type Frame } from '../protocol/frames.ts';
import type { Greeting } from '../protocol/handshake.ts';
import type { Intent, IntentReply } from '../protocol/intents.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { parseJson } from '../text/json.ts';
import { Requests } from './requests.ts';

/** Longer than an engine takes to end. */
const HELLO_MS = 10_000;

export type PushedFrame = Exclude<Frame, { kind: 'reply' }>;

/** One connection to a session's engine. */
export class Connection {
  readonly pid: number;
  /** Why the engine, though alive, can't be used. */
  unusableReason?: string;
  readonly closed: Promise<void>;
  private readonly requests = new Requests((line) => this.holder.socket.write(line));

  private constructor(
    private readonly id: string,
    private readonly holder: LockHolder,
  ) {
    this.pid = holder.pid;
    this.closed = new Promise((resolve) =>
      holder.socket.on('close', () => {
        resolve();
        this.requests.abandon('The engine stopped before it answered.');
      }),
    );
  }

  /** Undefined if the session has no engine. With `onFrame`, it counts as a viewer; without, it only sends intents. */
  static async open(id: string, onFrame?: (frame: PushedFrame) => void): Promise<Connection | undefined> {
    const holder = await reachEngine(id);
    if (!holder || holder.socket.destroyed) return undefined;
    const connection = new Connection(id, holder);
    return (await connection.handshake(onFrame)) ? connection : undefined;
  }

  async send(intent: Intent): Promise<IntentReply> {
    if (this.unusableReason) return { ok: false, text: this.unusableReason };
    const reply = this.requests.send(intent);
    if (this.holder.socket.destroyed) this.requests.abandon('The engine has just stopped. Try again.');
    return reply;
  }

  close(): void {
    this.holder.socket.destroySoon();
  }

  private handshake(onFrame?: (frame: PushedFrame) => void): Promise<boolean> {
    const { socket } = this.holder;
    socket.write(encodeLine({ version: WILK_VERSION, watching: onFrame !== undefined } satisfies Greeting));
    return new Promise((resolve, reject) => {
      const giveUp = (why: string): void => {
        this.unusableReason = `This session's engine ${why}. To act on it, run "wilk tasks stop ${this.id}" and resume it.`;
        resolve(true);
      };
      const timer = setTimeout(() => giveUp(`(process ${this.pid}) doesn't answer`), HELLO_MS);
      const onHello = (hello: Extract<Frame, { kind: 'hello' }>): void => {
        clearTimeout(timer);
        // The hello came after the timeout. Drop this connection, so that the next starts clean.
        if (this.unusableReason) return void socket.destroy();
        if (hello.version !== WILK_VERSION) return giveUp(`is Wilk ${hello.version}, and this is ${WILK_VERSION}`);
        try {
          onFrame?.(hello);
        } catch (error) {
          reject(error);
          socket.destroy();
        }
      };
      const take = (frame: Frame | undefined): void => {
        if (!frame) return;
        if (frame.kind === 'hello') return onHello(frame);
        if (this.unusableReason) return;
        if (frame.kind === 'reply') return this.requests.settle(frame.id, frame.reply);
        onFrame?.(frame);
        if (frame.kind === 'live_state') resolve(true);
      };
      const split = lineSplitter((line) => socket.destroyed || take(parseJson(line) as Frame | undefined));
      socket.setEncoding('utf8').on('data', split);
      socket.on('close', () => {
        clearTimeout(timer);
        resolve(false);
      });
    });
  }
}

/** Sends one intent to a running engine. Undefined if there is none, and none is started. */
export async function callEngine(id: string, intent: Intent): Promise<IntentReply | undefined> {
  const connection = await Connection.open(id);
  const reply = await connection?.send(intent);
  connection?.close();
  return reply;
}
