import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { eventBody, eventStamp, type Event } from '../protocol/events.ts';
import { JOURNAL_VERSION } from '../protocol/version.ts';
import { plural } from '../text/format.ts';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

function parseEvent(line: string): Event | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return eventStamp.safeParse(value).success && eventBody.safeParse(value).success ? (value as Event) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a journal, and on each later call what has been added. A last line with no end is not yet an event. */
export class JournalReader {
  /** The length of the whole lines that have been read. */
  offset = 0;
  /** The numbers of the lines that were skipped. */
  readonly damaged: number[] = [];
  private lineCount = 0;

  constructor(private readonly file: string) {}

  read(onEvent: (event: Event) => void): void {
    if (!existsSync(this.file)) return;
    const descriptor = openSync(this.file, 'r');
    try {
      for (let size = CHUNK_BYTES; ;) {
        const buffer = Buffer.allocUnsafe(size);
        const length = readSync(descriptor, buffer, 0, size, this.offset);
        const end = buffer.subarray(0, length).lastIndexOf(NEWLINE);
        if (end >= 0) for (const line of buffer.toString('utf8', 0, end).split('\n')) this.take(line, onEvent);
        this.offset += end + 1;
        if (length < size) return;
        size = end < 0 ? size * 2 : CHUNK_BYTES;
      }
    } finally {
      closeSync(descriptor);
    }
  }

  damageReport(): string | undefined {
    if (!this.damaged.length) return undefined;
    const where = this.damaged.slice(0, 5).join(', ') + (this.damaged.length > 5 ? ', …' : '');
    return `Skipped ${plural(this.damaged.length, 'damaged line')} of ${this.file} (line ${where}). The rest is whole.`;
  }

  private take(line: string, onEvent: (event: Event) => void): void {
    this.lineCount++;
    const event = parseEvent(line);
    if (event?.type === 'session' && event.version > JOURNAL_VERSION) {
      throw new Error(`This session was written by Wilk ${event.wilk}, in a newer format. Upgrade Wilk to open it.`);
    }
    if (event) onEvent(event);
    else this.damaged.push(this.lineCount);
  }
}
