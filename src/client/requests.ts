import { encodeLine, type Request } from '../protocol/frames.ts';
import type { Intent, IntentReply } from '../protocol/intents.ts';
import { UsageError } from '../text/errors.ts';

export function errorOf({ text, usage }: { text: string; usage?: boolean }): Error {
  return usage ? new UsageError(text) : new Error(text);
}

/** Matches replies to the intents that were sent down one connection. */
export class Requests {
  private lastId = 0;
  private readonly waiting = new Map<number, { intent: Intent; resolve: (reply: IntentReply) => void }>();

  constructor(private readonly write: (line: string) => void) {}

  send(intent: Intent): Promise<IntentReply> {
    const request: Request = { id: ++this.lastId, intent };
    return new Promise((resolve) => {
      this.waiting.set(request.id, { intent, resolve });
      this.write(encodeLine(request));
    });
  }

  settle(id: number, reply: IntentReply): void {
    this.waiting.get(id)?.resolve(reply);
    this.waiting.delete(id);
  }

  /** Fails every open request, once the connection has closed. If the engine ended, a `stop` has succeeded. */
  abandon(text: string, { endedEngine = true } = {}): void {
    for (const [id, { intent }] of this.waiting)
      this.settle(id, endedEngine && intent.type === 'stop' ? { ok: true } : { ok: false, text });
  }
}
