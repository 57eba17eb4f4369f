import type { Server, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { lineSplitter, type Frame } from '../protocol/frames.ts';
import { UNCONFIGURED, greeting } from '../protocol/handshake.ts';
import type { Intent, IntentReply } from '../protocol/intents.ts';
import { answerRequest } from '../protocol/requests.ts';
import { parseJson } from '../text/json.ts';
import type { Engine } from './engine.ts';
import { dispatch } from './intents.ts';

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
    engine.viewers.onLeave(() => this.exitIfIdleAfter(UNWATCHED_MS));
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void this.end(0));
    this.exitIfIdleAfter(FIRST_VIEWER_MS);
  }

  /** `text` is for a fault that can't be journalled, such as a full disk. */
  fail(text?: string): void {
    if (text) this.engine.viewers.broadcast({ kind: 'fatal', text });
    void this.end(1);
  }

  private get isIdle(): boolean {
    const { state, viewers } = this.engine;
    return !viewers.count && !this.unanswered && !state.isWorking && !state.questions.size && !state.hasLiveJobs;
  }

  /** Whoever sends anything but a greeting and then requests is disconnected. */
  private serve(socket: Socket): void {
    const takeRequest = (line: string, send: (frame: Frame) => void): void => {
      const replying = answerRequest(line, (intent) => this.answer(intent));
      if (!replying) return void socket.destroy();
      this.unanswered++;
      void replying.then((frame) => {
        this.unanswered--;
        send(frame);
        this.exitIfIdleAfter(UNWATCHED_MS);
      });
    };
    let take = (line: string): void => {
      const { data } = greeting.safeParse(parseJson(line));
      if (!data) socket.destroy();
      // A viewer that connects during shutdown gets no answer. It waits for the exit, then starts a new engine.
      const send = data && !this.isEnding && this.engine.viewers.admit(socket, data);
      take = (request) => send && takeRequest(request, send);
    };
    const split = lineSplitter((line) => socket.destroyed || take(line));
    socket.setEncoding('utf8').on('data', split);
  }

  private async answer(intent: Intent): Promise<IntentReply> {
    const { engine } = this;
    if (intent.type === 'stop') {
      // The reply to a stop that takes effect is the socket closing.
      if (!intent.onlyIfAlone || engine.viewers.count <= 1) await this.end(0);
      return { ok: true };
    }
    if (this.isEnding) return { ok: false, text: 'The session is ending. Try again in a moment.' };
    if (!engine.isConfigured && intent.type !== 'configure') return { ok: false, text: UNCONFIGURED };
    return dispatch(engine, intent);
  }

  private exitIfIdleAfter(ms: number): void {
    clearTimeout(this.timer);
    if (this.isIdle) this.timer = setTimeout(() => this.isIdle && void this.end(0), ms);
  }

  private async end(code: number): Promise<void> {
    if (this.isEnding) return;
    this.isEnding = true;
    await Promise.race([this.engine.close(), sleep(CLOSING_MS)]);
    this.engine.viewers.flush();
    process.exit(code);
  }
}
