import { openSync, readSync } from 'node:fs';
import type { Event } from '../protocol/events.ts';
import type { EventList } from './event-list.ts';
import { PackedList } from './packed-list.ts';
import { JournalReader, parseEvent } from './reader.ts';

const BLOCK_BYTES = 1 << 15;

/** A journal as a list that holds only each event's offset, and reads the event from the file when asked for it. */
export class StoredEvents implements EventList {
  /** Events that follow the journal's own, and are not in the file. */
  readonly appended: Event[] = [];
  readonly damageReport?: string;
  private readonly offsets = new PackedList<number>();
  private readonly end: number;
  /** Open until the process ends, so that deleting the session doesn't break its replay. */
  private readonly descriptor: number;
  /** The last read. Events are mostly asked for in order, so it often holds the next one too. */
  private buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  private buffered = { start: 0, end: 0 };

  /** Reads the journal through once, and shows each event to `onEvent`. */
  constructor(file: string, onEvent: (event: Event) => void) {
    this.descriptor = openSync(file, 'r');
    const reader = new JournalReader(file);
    reader.read((event, offset) => {
      this.offsets.add(offset);
      onEvent(event);
    });
    this.end = reader.offset;
    this.damageReport = reader.damageReport();
  }

  get length(): number {
    return this.offsets.length + this.appended.length;
  }

  at(index: number): Event | undefined {
    const start = this.offsets.at(index);
    if (start === undefined) return this.appended[index - this.offsets.length];
    const bytes = this.bytesBetween(start, this.offsets.at(index + 1) ?? this.end);
    // Damaged lines may follow it, before the next event.
    const event = parseEvent(bytes.toString('utf8', 0, bytes.indexOf('\n')));
    if (!event) throw new Error("The session's journal was rewritten while it was being read.");
    return event;
  }

  private bytesBetween(start: number, end: number): Buffer {
    if (start < this.buffered.start || end > this.buffered.end) {
      if (this.buffer.length < end - start) this.buffer = Buffer.allocUnsafe(end - start);
      const length = readSync(this.descriptor, this.buffer, 0, Math.max(BLOCK_BYTES, end - start), start);
      this.buffered = { start, end: start + length };
    }
    return this.buffer.subarray(start - this.buffered.start, end - this.buffered.start);
  }
}
