// Sizes are bytes of UTF-8, which follow tokens more closely than characters do.

export function sizeOf(text: string): number {
  return Buffer.byteLength(text);
}

const GAP = '\n[… left out …]\n';
/** A text that is cut shorter than this says nothing. */
const MIN_BYTES = 160;

/** At most `bytes` long, by leaving out the middle. */
export function withoutMiddle(text: string, bytes: number): string {
  if (sizeOf(text) <= bytes) return text;
  const available = Math.floor(bytes) - sizeOf(GAP);
  if (available < 2) return '';
  const whole = Buffer.from(text);
  const head = whole.toString('utf8', 0, Math.ceil(available / 2)).replace(/\ufffd+$/, '');
  const tail = whole.toString('utf8', whole.length - Math.floor(available / 2)).replace(/^\ufffd+/, '');
  return head + GAP + tail;
}

/** The size to cut the longest texts to, so that all of them fit. */
function capFor(sizes: number[], bytes: number): number {
  const ascending = sizes.toSorted((a, b) => a - b);
  let left = bytes;
  for (const [index, size] of ascending.entries()) {
    const share = left / (ascending.length - index);
    if (size > share) return share;
    left -= size;
  }
  return Infinity;
}

/** Joins texts within `bytes`. The longest are cut first; if that is not enough, the oldest but the first are dropped. */
export function fitTogether(texts: readonly string[], bytes: number, between = '\n\n'): string {
  const [first, ...others] = texts;
  if (first === undefined) return '';
  const costOf = (text: string): number => sizeOf(text) + sizeOf(between);
  let left = bytes - Math.min(costOf(first), MIN_BYTES);
  const dropped = others.findLastIndex((text) => (left -= Math.min(costOf(text), MIN_BYTES)) < 0);
  const kept = [first, ...others.slice(dropped + 1)];
  const cap = capFor(kept.map(costOf), bytes) - sizeOf(between);
  return kept.map((text) => withoutMiddle(text, cap)).join(between);
}
