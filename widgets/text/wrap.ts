import { blank, span, widthOf, type Line, type Span } from './line.ts';
import { PLAIN, type Style } from './style.ts';
import { graphemeWidth, graphemes } from './width.ts';

function merge(cells: readonly Span[]): Line {
  const spans: { text: string; style: Style }[] = [];
  for (const { text, style } of cells) {
    const last = spans.at(-1);
    if (last?.style === style) last.text += text;
    else spans.push({ text, style });
  }
  return spans;
}

/** Breaks after spaces where it can, and loses no character: the space at a break may hang one cell past `width`. */
export function wrap(line: Line, width: number): Line[] {
  if (widthOf(line) <= width) return [line];
  const rows: Line[] = [];
  const row: Span[] = [];
  let used = 0;
  let breakAt = 0;
  for (const { text, style } of line) {
    for (const grapheme of graphemes(text)) {
      const cells = graphemeWidth(grapheme);
      const hangs = grapheme === ' ' && used === width;
      while (used + cells > width && !hangs && row.length) {
        rows.push(merge(row.splice(0, breakAt || row.length)));
        used = row.reduce((sum, cell) => sum + graphemeWidth(cell.text), 0);
        breakAt = 0;
      }
      row.push({ text: grapheme, style });
      used += cells;
      // Scripts with wide characters have no spaces, and break anywhere.
      if (grapheme === ' ' || cells === 2) breakAt = row.length;
    }
  }
  return [...rows, merge(row)];
}

/** Breaks at the edge, as a terminal does. */
export function wrapExactly(line: Line, width: number): Line[] {
  if (widthOf(line) <= width) return [line];
  const rows: Span[][] = [[]];
  let used = 0;
  for (const { text, style } of line) {
    for (const grapheme of graphemes(text)) {
      used += graphemeWidth(grapheme);
      if (used > width) rows.push([]);
      if (used > width) used = graphemeWidth(grapheme);
      rows.at(-1)?.push({ text: grapheme, style });
    }
  }
  return rows.map(merge);
}

/** Puts `first` before the first line, and `rest` (by default, as many spaces) before the others. */
export function indent(lines: readonly Line[], first: Line, rest: Line = [blank(widthOf(first))]): Line[] {
  return lines.map((line, index) => [...(index ? rest : first), ...line]);
}

export function paragraphs(text: string, width: number, style: Style = PLAIN): Line[] {
  return text.split('\n').flatMap((line) => wrap([span(line, style)], width));
}
