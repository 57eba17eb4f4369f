import { sanitise } from '../../src/text/sanitise.ts';
import { FLAGS, PLAIN, THEME, type Style } from './style.ts';
import { graphemeWidth, graphemes, isNarrow, textWidth } from './width.ts';

export interface Span {
  readonly text: string;
  readonly style: Style;
}

const GAP = 2;

export type Line = readonly Span[];

/** The one way from a string to the screen, so nothing gets there unsanitised. */
export function span(text: string, style: Style = PLAIN): Span {
  return { text: isNarrow(text) ? text : sanitise(text).replaceAll('\t', '    ').replaceAll('\n', ' '), style };
}

export const muted = (text: string): Span => span(text, THEME.muted);
export const blank = (width: number): Span => span(' '.repeat(Math.max(0, width)));

export function widthOf(line: Line): number {
  return line.reduce((sum, { text }) => sum + textWidth(text), 0);
}

export function plainText(line: Line): string {
  return line.map(({ text }) => text).join('');
}

export function isSameLine(a: Line = [], b: Line = []): boolean {
  return a.length === b.length && a.every(({ text, style }, at) => text === b[at]?.text && style === b[at].style);
}

export function restyle(line: Line, change: (style: Style) => Style): Line {
  return line.map(({ text, style }) => ({ text, style: change(style) }));
}

export function joinLines(lines: readonly Line[], separator: Span): Line {
  return lines.filter((line) => line.length).flatMap((line, index) => (index ? [separator, ...line] : line));
}

function takeWidth(text: string, width: number): string {
  if (isNarrow(text)) return text.slice(0, width);
  let taken = '';
  for (const grapheme of graphemes(text.slice(0, width * 16))) {
    if ((width -= graphemeWidth(grapheme)) < 0) break;
    taken += grapheme;
  }
  return taken;
}

function head(line: Line, width: number): { spans: Span[]; isWhole: boolean } {
  const spans: Span[] = [];
  for (const { text, style } of line) {
    const taken = takeWidth(text, Math.max(0, width));
    spans.push({ text: taken, style });
    if (taken.length < text.length) return { spans, isWhole: false };
    width -= textWidth(taken);
  }
  return { spans, isWhole: true };
}

/** Cuts a line that is too long, and marks the cut unless only spaces go. */
export function clip(line: Line, width: number): Line {
  if (width <= 0) return [];
  const { spans, isWhole } = head(line, width);
  if (isWhole) return line;
  return plainText(spans).trimEnd() === plainText(line).trimEnd()
    ? spans
    : [...head(line, width - 1).spans, muted('…')];
}

/** Exactly `width` wide. */
export function fit(line: Line, width: number): Line {
  const clipped = clip(line, width);
  return [...clipped, blank(width - widthOf(clipped))];
}

/** A bar across `width`. Colours go, since they are hard to read in inverse. */
export function selectedLine(line: Line, width: number): Line {
  const kept = FLAGS.bold | FLAGS.underline | FLAGS.verbatim;
  return restyle(fit(line, width), (style) => THEME.selected | (style & kept));
}

/** `left`, clipped as need be, and `right` at the far edge. */
export function spread(left: Line, right: Line, width: number): Line {
  const room = width - widthOf(right) - GAP;
  return right.length && room > 3 ? [...fit(left, room), blank(GAP), ...right] : clip(left, width);
}

/** Restyles each place where `query` occurs, in any letter case. */
export function markMatches(line: Line, query: string, marked: Style): Line {
  const pattern = new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
  return line.flatMap(({ text, style }) =>
    text.split(pattern).map((part, index) => ({ text: part, style: index % 2 ? marked : style })),
  );
}
