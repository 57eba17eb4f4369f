import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { eventBody, type Event } from '../protocol/events.ts';
import { JOURNAL_VERSION } from '../protocol/version.ts';
import { plural } from '../text/format.ts';
import { parseJson } from '../text/json.ts';
import { migrated } from './migrate.ts';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;
const LINES_NAMED = 5;

export function isEvent(value: unknown): value is Event {
  if (!z.validate(eventBody, value)) return false;
  const { seq, time } = value as Partial<Event>;
  return Number.isSafeInteger(seq) && Number.isFinite(time);
}

export function parseEvent(line = ''): Event | undefined {
  const value = migrated(parseJson(line));
  return isEvent(value) ? value : undefined;
}

/** Reads a journal, and on each later call what has been added. A last line with no end is not yet an event. */
export class JournalReader {
  /** The length of the whole lines that have been read. */
  offset = 0;
  /** The numbers of the lines that were skipped. */
  readonly damaged: number[] = [];
  private lineCount = 0;
  private seq = 0;

  constructor(private readonly file: string) {}

  /** Reads no further than `limit` bytes into the file. `offset` is where the event's line begins. */
  read(onEvent: (event: Event, offset: number) => void, limit = Infinity): void {
    if (!existsSync(this.file)) return;
    const descriptor = openSync(this.file, 'r');
    try {
      for (let buffer = Buffer.allocUnsafe(CHUNK_BYTES); this.offset < limit;) {
        const size = buffer.length;
        const length = readSync(descriptor, buffer, 0, Math.min(size, limit - this.offset), this.offset);
        const end = buffer.subarray(0, length).lastIndexOf(NEWLINE);
        if (end >= 0) this.take(buffer.subarray(0, end), onEvent);
        this.offset += end + 1;
        if (length < size) return;
        if (end < 0) buffer = Buffer.allocUnsafe(size * 2);
      }
    } finally {
      closeSync(descriptor);
    }
  }

  damageReport(): string | undefined {
    const { damaged } = this;
    if (!damaged.length) return undefined;
    const where = damaged.slice(0, LINES_NAMED).join(', ') + (damaged.length > LINES_NAMED ? ', …' : '');
    return `Skipped ${plural(damaged.length, 'damaged line')} of ${this.file} (line ${where}). The rest is whole.`;
  }

  private take(bytes: Buffer, onEvent: (event: Event, offset: number) => void): void {
    const lines = bytes.toString().split('\n');
    let start = 0;
    for (const [index, line] of lines.entries()) {
      this.lineCount++;
      const event = parseEvent(line);
      if (event?.type === 'session' && event.version > JOURNAL_VERSION) {
        throw new Error(`This session was written by Wilk ${event.wilk}, in a newer format. Upgrade Wilk to open it.`);
      }
      if (event && this.isInOrder(event, lines[index + 1])) {
        this.seq = event.seq;
        onEvent(event, this.offset + start);
      } else if (line.trim()) this.damaged.push(this.lineCount);
      start = bytes.indexOf(NEWLINE, start) + 1;
    }
  }

  /** A jump in `seq` means a lost line, unless the next line's `seq` is in the gap: then this line is damaged. */
  private isInOrder({ seq }: Event, nextLine?: string): boolean {
    if (seq <= this.seq + 1) return seq > this.seq;
    const next = parseEvent(nextLine)?.seq ?? Infinity;
    return next > seq || next <= this.seq;
  }
}
