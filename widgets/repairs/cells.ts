import type { Line } from '../text/line.ts';
import { graphemeWidth, graphemes, isNarrow } from '../text/width.ts';
import type { Cell } from './offscreen.ts';

/**
 * Writes a line into a row of cells, a grapheme to a cell. blessed's own content goes a code unit at a time, so emoji
 * move its borders, and it reads braces as tags.
 */
export function writeCells(row: Cell[] | undefined, left: number, width: number, line: Line): void {
  if (!row) return;
  const end = Math.min(left + width, row.length);
  let x = left;
  const put = (style: number, text: string): void => {
    const cell = row[x++];
    if (!cell) return;
    cell[0] = style;
    cell[1] = text;
  };
  for (const { text, style } of line) {
    if (isNarrow(text)) {
      for (let index = 0; index < text.length && x < end; index++) put(style, text.charAt(index));
      continue;
    }
    for (const grapheme of graphemes(text.slice(0, width * 16))) {
      const cells = graphemeWidth(grapheme);
      if (x + cells > end) return;
      for (let cell = 0; cell < cells; cell++) put(style, cell ? '' : grapheme);
    }
  }
}
