import { formatBytes } from '../../text/format.ts';
import { sanitise } from '../../text/sanitise.ts';

/** Safe text in which binary data stays short, and names separated by NUL stay apart. */
export function readable(text: string): string {
  return sanitise(text.replace(/\0+/g, '␀')).replace(/\ufffd{2,}/g, '\ufffd');
}

const HEAD_BYTES = 1_000_000;
const TAIL_BYTES = 2_000_000;
const BATCH_BYTES = 16_000;

/** The bytes of some output: the first megabyte and the last two, however much passes. */
export class OutputBuffer {
  length = 0;
  private readonly head: Buffer[] = [];
  /** A ring buffer for what follows the head. */
  private ring?: Buffer;

  get isWhole(): boolean {
    return this.length <= HEAD_BYTES + TAIL_BYTES;
  }

  add(chunk: Buffer): void {
    let taken = Math.min(chunk.length, Math.max(0, HEAD_BYTES - this.length));
    if (taken) this.head.push(Buffer.from(chunk.subarray(0, taken)));
    while (taken < chunk.length) {
      this.ring ??= Buffer.allocUnsafe(TAIL_BYTES);
      taken += chunk.copy(this.ring, (this.length + taken - HEAD_BYTES) % TAIL_BYTES, taken);
    }
    this.length += chunk.length;
  }

  /** Up to `count` of the newest bytes. */
  last(count: number): Buffer {
    const wanted: Buffer[] = [];
    let missing = count;
    for (const piece of [...(this.isWhole ? this.head : []), ...this.tail()].reverse()) {
      if (missing <= 0) break;
      wanted.push(piece.subarray(-missing));
      missing -= piece.length;
    }
    return Buffer.concat(wanted.reverse());
  }

  /**
   * As plain text, in which each state of a progress bar is a line. It comes some whole lines at a time, since cleaning
   * megabytes of binary data at once takes many times their size in memory.
   */
  *text(): Generator<string> {
    const gap = `\n[… ${formatBytes(this.length - HEAD_BYTES - TAIL_BYTES)} not kept …]\n`;
    const bytes = Buffer.concat([...this.head, Buffer.from(this.isWhole ? '' : gap), ...this.tail()]);
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf('\n', start + BATCH_BYTES) + 1 || bytes.length;
      yield readable(bytes.toString('utf8', start, end).replace(/\r\n?/g, '\n'));
    }
  }

  private tail(): Buffer[] {
    if (!this.ring) return [];
    const written = this.length - HEAD_BYTES;
    if (this.isWhole) return [this.ring.subarray(0, written)];
    return [this.ring.subarray(written % TAIL_BYTES), this.ring.subarray(0, written % TAIL_BYTES)];
  }
}
