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
