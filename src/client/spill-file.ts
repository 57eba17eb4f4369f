import { appendFileSync, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PAGE_BYTES = 1 << 18;
const LENGTH_BYTES = 4;

/** Unlinked at once, so that no other process can open it, and it is freed when this one exits. */
function openScratchFile(): number {
  const folder = mkdtempSync(join(tmpdir(), 'wilk-spill-'));
  try {
    return openSync(join(folder, 'spill'), 'ax+', 0o600);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Texts that are kept on the disk, and fetched by their offset. A short session never fills the first page. */
export class SpillFile {
  private descriptor?: number;
  private written = 0;
  private page = Buffer.alloc(0);
  private used = 0;
  private hasFailed = false;

  /** Returns the text's offset, or undefined if the disk is full. */
  put(text: string): number | undefined {
    const length = Buffer.byteLength(text);
    if (this.used + LENGTH_BYTES + length > this.page.length) this.flush(LENGTH_BYTES + length);
    if (this.hasFailed) return undefined;
    const offset = this.written + this.used;
    this.used = this.page.writeUInt32LE(length, this.used);
    this.used += this.page.write(text, this.used);
    return offset;
  }

  get(offset: number): string {
    return this.bytesAt(offset + LENGTH_BYTES, this.bytesAt(offset, LENGTH_BYTES).readUInt32LE()).toString();
  }

  private bytesAt(offset: number, length: number): Buffer {
    const inPage = offset - this.written;
    if (inPage >= 0 || this.descriptor === undefined) return this.page.subarray(inPage, inPage + length);
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.descriptor, bytes, 0, length, offset);
    return bytes;
  }

  /** A page that can't be written stays where it is, so nothing that was put is lost. */
  private flush(needed: number): void {
    if (this.hasFailed) return;
    try {
      if (this.used) appendFileSync((this.descriptor ??= openScratchFile()), this.page.subarray(0, this.used));
    } catch {
      this.hasFailed = true;
      return;
    }
    this.written += this.used;
    this.used = 0;
    const size = Math.max(PAGE_BYTES, needed);
    if (size !== this.page.length) this.page = Buffer.allocUnsafe(size);
  }
}
