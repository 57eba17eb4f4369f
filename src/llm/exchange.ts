import { readPaced } from '../net/paced.ts';
import { formatBytes, formatCount, formatElapsed } from '../text/format.ts';
import { anthropic } from './anthropic/transport.ts';
import { chat } from './chat/transport.ts';
import { ModelError } from './errors.ts';
import { EventStream } from './events.ts';
import { responses } from './responses.ts';
import { clientFor, type Server } from './server.ts';
import type { ModelRequest, OnDelta, Completion, ReplyReader, Transport } from './transport.ts';

const TRANSPORTS: Record<Server['api'], Transport> = { chat, responses, anthropic };

/** Several times the longest reply that a model can give. */
const MAX_CHARACTERS = 2_000_000;
const MAX_CALLS = 1000;
/** Of a line, an event or a body that never ends, or of events that say nothing. */
const MAX_WITHOUT_PROGRESS = 16_000_000;

/** Stops a reply that would otherwise never end, by throwing a `ModelError`. */
class ReplyLimit {
  private characters = 0;
  private sinceProgress = 0;

  constructor(private readonly reader: ReplyReader) {}

  received(text: string): void {
    this.sinceProgress += text.length;
    if (this.sinceProgress > MAX_WITHOUT_PROGRESS)
      throw new ModelError('endless', `${formatBytes(MAX_WITHOUT_PROGRESS)} of data that adds nothing to it`);
  }

  check(): void {
    const { characters, calls } = this.reader.size;
    if (characters > MAX_CHARACTERS) throw new ModelError('endless', `${formatCount(MAX_CHARACTERS)} characters`);
    if (calls > MAX_CALLS) throw new ModelError('endless', `${MAX_CALLS} tool calls`);
    if (characters > this.characters) this.sinceProgress = 0;
    this.characters = characters;
  }
}

interface Exchange {
  request: ModelRequest;
  /** How long the server may send nothing at all. */
  silenceMs: number;
  signal: AbortSignal;
  onDelta: OnDelta;
}

/** One try: sends the request and reads its reply to the end. Throws a `ModelError`, or the signal's reason. */
export async function exchange(server: Server, { request, silenceMs, signal, onDelta }: Exchange): Promise<Completion> {
  const client = await clientFor(server);
  const transport = TRANSPORTS[request.api];
  signal.throwIfAborted();
  const controller = new AbortController();
  // Not `AbortSignal.any`: Node 20 keeps each such signal for as long as the turn's own lives.
  const interrupt = (): void => controller.abort(signal.reason);
  signal.addEventListener('abort', interrupt);
  const watchdog = setTimeout(() => controller.abort(new ModelError('stalled', formatElapsed(silenceMs))), silenceMs);

  const reader = transport.reader(onDelta);
  const limit = new ReplyLimit(reader);
  const events = new EventStream((event) => {
    reader.take(event);
    limit.check();
  });
  try {
    await readPaced(await client.post(transport.path, transport.bodyFor(request), controller.signal), (text) => {
      watchdog.refresh();
      limit.received(text);
      events.write(text);
      // Chat completions go on after their finish, with usage or an error. The others have no end marker.
      return events.isDone || (request.api !== 'chat' && reader.isFinished);
    });
    signal.throwIfAborted();
    events.end();
    if (!events.isDone && !reader.isFinished) throw new ModelError('cut', 'the stream has no end');
    return reader.reply();
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', interrupt);
  }
}
