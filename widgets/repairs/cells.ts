import type { Line } from '../text/line.ts';
import { PLAIN } from '../text/style.ts';
import { graphemeWidth, graphemes, isNarrow } from '../text/width.ts';
import type { CellRow } from './offscreen.ts';

/**
 * Fills `width` cells of a row with a line, a grapheme to a cell. blessed's own content goes a code unit at a time, so
 * emoji move its borders, and it reads braces as tags.
 */
export function writeCells(row: CellRow | undefined, left: number, width: number, line: Line): void {
  if (!row) return;
  row.dirty = true;
  const end = Math.min(left + width, row.length);
  let x = left;
  const put = (style: number, text: string): void => {
    const cell = row[x++];
    if (!cell) return;
    cell[0] = style;
    cell[1] = text;
  };
  spans: for (const { text, style } of line) {
    if (isNarrow(text)) {
      for (let index = 0; index < text.length && x < end; index++) put(style, text.charAt(index));
      continue;
    }
    for (const grapheme of graphemes(text.slice(0, width * 16))) {
      const cells = graphemeWidth(grapheme);
      if (x + cells > end) break spans;
      for (let cell = 0; cell < cells; cell++) put(style, cell ? '' : grapheme);
    }
  }
  while (x < end) put(PLAIN, ' ');
}
