import type { Server, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Intent, Reply } from '../protocol/intents.ts';
import type { Engine } from './engine.ts';
import { dispatch } from './intents/dispatch.ts';
import { readRequests } from './server.ts';

const FIRST_VIEWER_MS = 15_000;
const UNWATCHED_MS = 300;
const CLOSING_MS = 8000;

/** Serves viewers, and exits once the engine is idle and unwatched, or told to stop. */
export class Lifetime {
  private timer?: NodeJS.Timeout;
  private isEnding = false;
  private unanswered = 0;

  constructor(
    private readonly engine: Engine,
    server: Server,
  ) {
    server.on('connection', (socket) => this.serve(socket));
    engine.onEvent(() => this.exitIfIdleAfter(UNWATCHED_MS));
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void this.end(0));
    this.exitIfIdleAfter(FIRST_VIEWER_MS);
  }

  /** For a fault that can't be journalled, such as a full disk. */
  fail(text: string): void {
    if (this.isEnding) return;
    this.engine.viewers.broadcast({ kind: 'fatal', text });
    void this.end(1);
  }

  private serve(socket: Socket): void {
    if (this.isEnding) return void socket.destroy();
    const { viewers } = this.engine;
    viewers.add(socket);
    socket.on('close', () => this.exitIfIdleAfter(UNWATCHED_MS));
    readRequests(socket, ({ id, intent }) => {
      this.unanswered++;
      void this.answer(intent).then((reply) => {
        this.unanswered--;
        viewers.send(socket, { kind: 'reply', id, reply });
      });
    });
  }

  private async answer(intent: Intent): Promise<Reply> {
    if (this.isEnding) return { ok: false, text: 'The session is ending. Try again in a moment.' };
    if (intent.type !== 'stop') return dispatch(this.engine, intent);
    // The reply to a stop that takes effect is the socket closing.
    if (!intent.onlyIfAlone || this.engine.viewers.count <= 1) await this.end(0);
    return { ok: true };
  }

  private exitIfIdleAfter(ms: number): void {
    const { state, viewers } = this.engine;
    const isIdle = (): boolean => !viewers.count && !state.isWorking && !state.hasLiveJobs;
    clearTimeout(this.timer);
    if (!isIdle()) return;
    this.timer = setTimeout(() => {
      if (this.unanswered) this.exitIfIdleAfter(ms);
      else if (isIdle()) void this.end(0);
    }, ms);
  }

  private async end(code: number): Promise<void> {
    if (this.isEnding) return;
    this.isEnding = true;
    await Promise.race([this.engine.close(), sleep(CLOSING_MS)]);
    process.exit(code);
  }
}
