import { StringDecoder } from 'node:string_decoder';
import { OutputBuffer } from './buffer.ts';
import { ErrorLines } from './error-lines.ts';
import { OutputScreen } from './screen.ts';

const LINE_FEED = 0x0a;
const FOUR_LINE_FEEDS = 0x0a0a0a0a;
const LOW_BITS = 0x7f7f7f7f;
const ONE_IN_EACH_BYTE = 0x01010101;

/** Looks at four bytes at a time: in a flood of short lines, this is most of the engine's work. */
export function countLineEnds(bytes: Buffer): number {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const wholeWords = bytes.length & ~3;
  let count = 0;
  for (let at = 0; at < wholeWords; at += 4) {
    const zeroWhereFeed = words.getInt32(at, true) ^ FOUR_LINE_FEEDS;
    const topBitWhereFeed = ~(((zeroWhereFeed & LOW_BITS) + LOW_BITS) | zeroWhereFeed | LOW_BITS);
    count += Math.imul(topBitWhereFeed >>> 7, ONE_IN_EACH_BYTE) >>> 24;
  }
  return count + bytes.subarray(wholeWords).filter((byte) => byte === LINE_FEED).length;
}

/** Drawing is the costly part. At most this much is drawn on arrival between renders, and as much in each render. */
const DRAWN_BYTES = 24_000;

/** A command's output, in bounded memory and at a bounded cost whatever its size. */
export class Output {
  readonly buffer = new OutputBuffer();
  readonly errors = new ErrorLines();
  private readonly screen = new OutputScreen();
  private readonly decoder = new StringDecoder();
  private allowance = DRAWN_BYTES;
  private undrawn = { bytes: 0, lineEnds: 0 };

  add(chunk: Buffer): void {
    this.buffer.add(chunk);
    this.errors.add(chunk);
    const drawn = Math.min(chunk.length, this.allowance);
    if (drawn) this.draw(chunk.subarray(0, drawn));
    this.allowance -= drawn;
    this.undrawn.bytes += chunk.length - drawn;
    this.undrawn.lineEnds += countLineEnds(chunk.subarray(drawn));
  }

  /** The screen, brought up to date. */
  render(): OutputScreen {
    const { bytes, lineEnds } = this.undrawn;
    if (bytes) {
      const newest = this.buffer.last(Math.min(bytes, DRAWN_BYTES));
      if (newest.length < bytes) this.screen.skip(lineEnds - countLineEnds(newest));
      this.draw(newest);
    }
    this.undrawn = { bytes: 0, lineEnds: 0 };
    // In a flood, what is drawn as it comes would only be passed over again.
    this.allowance = bytes > DRAWN_BYTES ? 0 : DRAWN_BYTES;
    return this.screen;
  }

  private draw(bytes: Buffer): void {
    this.screen.write(this.decoder.write(bytes));
  }
}
