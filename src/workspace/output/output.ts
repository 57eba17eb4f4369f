import { StringDecoder } from 'node:string_decoder';
import { countLineEnds } from './line-ends.ts';
import { Screen } from './screen.ts';
import { OutputBuffer } from './buffer.ts';

/** Drawing is the costly part. Between two looks, at most this much is drawn as it comes, and as much at the look. */
const DRAWN_BYTES = 24_000;

/** A command's output, in bounded memory and at a bounded cost whatever its size. */
export class Output {
  readonly buffer = new OutputBuffer();
  private readonly screen = new Screen();
  private readonly decoder = new StringDecoder();
  private allowance = DRAWN_BYTES;
  private undrawn = { bytes: 0, lineEnds: 0 };

  add(chunk: Buffer): void {
    this.buffer.add(chunk);
    const drawn = Math.min(chunk.length, this.allowance);
    if (drawn) this.draw(chunk.subarray(0, drawn));
    this.allowance -= drawn;
    this.undrawn.bytes += chunk.length - drawn;
    this.undrawn.lineEnds += countLineEnds(chunk.subarray(drawn));
  }

  /** The screen, brought up to date. */
  look(): Screen {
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
