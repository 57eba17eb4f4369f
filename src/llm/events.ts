import { lineSplitter } from '../protocol/frames.ts';
import { isObject, parseJson } from '../text/json.ts';
import { ModelError, streamError } from './errors.ts';

const FIELD = /^\ufeff?(data|event|error|id|retry|): ?/;
/** Some servers put no blank line between events, so data is parsed at each line. For a long event that is too slow. */
const EAGER_CHARACTERS = 16_000;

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
    this.emitIfComplete();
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
    const isFirstLine = !this.data;
    this.data += value;
    if (isFirstLine || this.data.length < EAGER_CHARACTERS) this.emitIfComplete();
  }

  private emitIfComplete(): void {
    const event = this.data ? parseJson(this.data) : undefined;
    if (event === undefined) return;
    this.data = '';
    this.emit(event);
  }

  /** Data that is left over never became JSON. A piece of the reply is then missing, unless it was a keep-alive. */
  private endEvent(): void {
    this.emitIfComplete();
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
