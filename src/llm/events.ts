import { lineSplitter } from '../protocol/frames.ts';
import { isObject, parseJson } from '../text/json.ts';
import { ModelFault, streamFault } from './fault.ts';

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
    if (this.name === 'error' && this.data) throw streamFault(this.data);
    if (this.hadEvents || !this.otherText.trim()) return;
    const whole = parseJson(this.otherText);
    if (typeof whole !== 'object') throw new ModelFault('address', 'it sent a page, not a reply');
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
    else if (field === 'error') throw streamFault(parseJson(value) ?? value);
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
    if (this.name === 'error' && this.data) throw streamFault(this.data);
    if (this.data.trimStart().startsWith('{')) throw new ModelFault('cut', 'an event is not JSON');
    this.name = this.data = '';
  }

  private emit(event: unknown): void {
    const first: unknown = Array.isArray(event) ? event[0] : event;
    const isError = isObject(first) && (first.error || first.object === 'error' || first.type === 'error');
    if (isError || this.name === 'error') throw streamFault(first);
    if (isObject(event)) this.onEvent(event);
  }
}
