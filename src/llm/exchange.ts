import type { OpenAI } from 'openai';
import { readPaced } from '../net/paced.ts';
import { lineSplitter } from '../protocol/frames.ts';
import { formatElapsed } from '../text/format.ts';
import { isObject, parseJson } from '../text/json.ts';
import { chat } from './chat/transport.ts';
import { responseBody } from './client.ts';
import { ModelError, streamError } from './errors.ts';
import { responses } from './responses.ts';
import type { Server } from './server.ts';
import type { ModelRequest, OnDelta, Completion, Transport } from './transport.ts';

const FIELD = /^\ufeff?(data|event|error|id|retry|): ?/;

/**
 * Reads server-sent events. The SDK's own reader hides whether `[DONE]` came, which is how a cut stream is told from
 * a whole one, and it drops a last event that no blank line follows.
 */
export class EventStream {
  /** Whether the end marker came, or else an answer that was not streamed. */
  isDone = false;
  readonly write = lineSplitter((line) => this.takeLine(line.replace(/\r$/, '')));
  private name = '';
  private data = '';
  private hadEvents = false;
  private otherText = '';

  constructor(private readonly onEvent: (event: object) => void) {}

  end(): void {
    this.write('\n');
    if (this.name === 'error' && this.data) throw streamError(this.data);
    if (this.hadEvents || !this.otherText.trim()) return;
    const whole = parseJson(this.otherText);
    if (typeof whole !== 'object') throw new ModelError('address', 'it sent a page, not a reply');
    this.emit(whole);
    this.isDone = true;
  }

  private takeLine(line: string): void {
    if (this.isDone) return;
    if (!line) return this.endEvent();
    const [prefix = '', field] = FIELD.exec(line) ?? [];
    const value = line.slice(prefix.length);
    if (field === undefined) this.otherText += line;
    else if (field === 'event') this.name = value.trim();
    else if (field === 'error') throw streamError(parseJson(value) ?? value);
    else if (field === 'data') this.takeData(value);
  }

  private takeData(value: string): void {
    this.hadEvents = true;
    this.isDone = value.startsWith('[DONE]');
    if (this.isDone) return this.endEvent();
    this.data += value;
    const event = parseJson(this.data);
    if (event === undefined) return;
    this.data = '';
    this.emit(event);
  }

  /** Data that is left over never became JSON. A piece of the reply is then missing, unless it was a keep-alive. */
  private endEvent(): void {
    if (this.name === 'error' && this.data) throw streamError(this.data);
    if (this.data.trimStart().startsWith('{')) throw new ModelError('cut', 'an event is not JSON');
    this.name = this.data = '';
  }

  private emit(event: unknown): void {
    const first: unknown = Array.isArray(event) ? event[0] : event;
    const isError = isObject(first) && (first.error || first.object === 'error' || first.type === 'error');
    if (isError || this.name === 'error') throw streamError(first);
    if (isObject(event)) this.onEvent(event);
  }
}

const TRANSPORTS: Record<Server['api'], Transport> = { chat, responses };

interface Exchange {
  api: Server['api'];
  request: ModelRequest;
  /** How long the server may send nothing at all. */
  silenceMs: number;
  signal: AbortSignal;
  onDelta: OnDelta;
}

/** One try: sends the request and reads its reply to the end. Throws a `ModelError`, or the signal's reason. */
export async function exchange(
  client: OpenAI,
  { api, request, silenceMs, signal, onDelta }: Exchange,
): Promise<Completion> {
  signal.throwIfAborted();
  const controller = new AbortController();
  const either = AbortSignal.any([signal, controller.signal]);
  const watchdog = setTimeout(() => controller.abort(new ModelError('stalled', formatElapsed(silenceMs))), silenceMs);

  const reader = TRANSPORTS[api].reader(onDelta);
  const events = new EventStream((event) => reader.take(event));
  try {
    await readPaced(await responseBody(TRANSPORTS[api].send(client, request, either)), (text) => {
      watchdog.refresh();
      events.write(text);
      // Chat completions go on after their finish, with usage or an error. Responses have no end marker.
      return events.isDone || (api === 'responses' && reader.isFinished);
    });
    signal.throwIfAborted();
    events.end();
    if (!events.isDone && !reader.isFinished) throw new ModelError('cut', 'the stream has no end');
    return reader.reply();
  } catch (error) {
    throw either.aborted ? either.reason : error;
  } finally {
    clearTimeout(watchdog);
  }
}
