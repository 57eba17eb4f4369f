import type { OpenAI } from 'openai';
import { readPaced } from '../net/paced.ts';
import { formatElapsed } from '../text/format.ts';
import { chat } from './chat/transport.ts';
import { bodyOf } from './client.ts';
import { EventStream } from './events.ts';
import { ModelFault } from './fault.ts';
import { responses } from './responses/transport.ts';
import type { Server } from './server.ts';
import type { ModelRequest, OnDelta, Reply, Transport } from './transport.ts';

const TRANSPORTS: Record<Server['api'], Transport> = { chat, responses };

export interface Exchange {
  api: Server['api'];
  request: ModelRequest;
  /** How long the server may send nothing at all. */
  silenceMs: number;
  signal: AbortSignal;
  onDelta: OnDelta;
}

/** One try: sends the request and reads its reply to the end. Throws a `ModelFault`, or the signal's reason. */
export async function exchange(client: OpenAI, { api, request, silenceMs, signal, onDelta }: Exchange): Promise<Reply> {
  signal.throwIfAborted();
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(signal.reason);
  signal.addEventListener('abort', interrupt);
  const watchdog = setTimeout(() => controller.abort(new ModelFault('stalled', formatElapsed(silenceMs))), silenceMs);

  const reader = TRANSPORTS[api].reader(onDelta);
  const events = new EventStream((event) => reader.take(event));
  try {
    await readPaced(await bodyOf(TRANSPORTS[api].send(client, request, controller.signal)), (text) => {
      watchdog.refresh();
      events.write(text);
      // Chat completions go on after their finish, with usage or an error. Responses have no end marker.
      return events.isDone || (api === 'responses' && reader.isFinished);
    });
    signal.throwIfAborted();
    events.end();
    if (!events.isDone && !reader.isFinished) throw new ModelFault('cut', 'the stream has no end');
    return reader.reply();
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', interrupt);
  }
}
