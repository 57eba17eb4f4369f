import { eastAsianWidth } from 'get-east-asian-width';

// Latin, Greek, Cyrillic, and Wilk's own symbols: one code unit and one cell each, in every terminal.
const NARROW =
  /^[\x20-\x7e\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2039\u203a\u2190-\u2193\u2212\u2298\u22ef\u2500-\u25fc\u2713\u2717\u2800-\u28ff]*$/;
// Everyday Chinese, Japanese and Korean: one code unit and two cells each.
const WIDE = /[\u3001-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]+/g;
// string-width would do, but compiling its table of every emoji sequence takes as long as the rest of the start-up.
const EMOJI = /^(?:\p{Emoji_Presentation}|\p{Emoji}[\ufe0f\u200d\p{Emoji_Modifier}])/u;
// The range is the vowels and finals of a Korean syllable that is spelled in parts.
const TAKES_NO_CELL = /[\p{Mn}\p{Me}\p{Cf}\p{Cc}\p{Default_Ignorable_Code_Point}\u1160-\u11ff]/gu;
// Segmenting takes more than linear time, so long text goes a piece at a time.
const PIECE = 256;

let segmenter: Intl.Segmenter | undefined;

export function isNarrow(text: string): boolean {
  return NARROW.test(text);
}

/** Terminals disagree about emoji and combining marks. */
export function hasCertainWidth(text: string): boolean {
  return isNarrow(text) || isNarrow(text.replace(WIDE, ''));
}

function split(piece: string): string[] {
  if (hasCertainWidth(piece)) return piece.split('');
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(piece), ({ segment }) => segment);
}

export function graphemes(text: string): string[] {
  if (isNarrow(text)) return text.split('');
  const found: string[] = [];
  for (let at = 0; at < text.length;) {
    const piece = split(text.slice(at, at + PIECE));
    // The piece's end may have cut its last graphemes, so those are read again with the next.
    if (at + PIECE < text.length && piece.length > 2) piece.length -= 2;
    for (const grapheme of piece) at += grapheme.length;
    found.push(...piece);
  }
  return found;
}

/** A syllable of Hindi or Thai is one grapheme, and yet a terminal gives a cell to each of its letters. */
export function graphemeWidth(grapheme: string): number {
  if (grapheme.length === 1 && isNarrow(grapheme)) return 1;
  if (EMOJI.test(grapheme)) return 2;
  let cells = 0;
  for (const letter of grapheme.replace(TAKES_NO_CELL, '')) cells += eastAsianWidth(letter.codePointAt(0) ?? 0);
  return cells;
}

export function textWidth(text: string): number {
  return isNarrow(text) ? text.length : graphemes(text).reduce((sum, grapheme) => sum + graphemeWidth(grapheme), 0);
}
