import { formatCount } from '../../src/text/format.ts';
import { reveal } from '../../src/text/sanitise.ts';
import { blank, muted, span, widthOf, type Line, type Span } from '../text/line.ts';
import { verbatim } from '../text/style.ts';
import { wrap } from '../text/wrap.ts';
import type { TextBuffer } from './buffer.ts';

export interface InputView {
  lines: Line[];
  cursor?: { x: number; y: number };
}

// A bit that no painter reads. It marks the cursor's cell, so that it can be found again after wrapping.
const AT_CURSOR = 1 << 29;
// Only text this near the cursor can be in view. Its edges move in whole steps, so that typing doesn't reflow it.
const REACH = 2048;

const typed = (text = ''): Line => [span(text, verbatim())];
const isAtCursor = ({ style }: Span): boolean => (style & AT_CURSOR) !== 0;

function describeSize(text: string): string {
  const lines = text.split('\n').length;
  return lines > 1 ? `${lines} lines` : `${formatCount(text.length)} characters`;
}

function logicalLines({ text, cursor, nextAt }: TextBuffer): Line[] {
  const from = Math.max(0, (Math.floor(cursor / REACH) - 1) * REACH);
  const isAtLineEnd = cursor === text.length || text[cursor] === '\n';
  const before = reveal(text.slice(from, cursor)).split('\n');
  const after = reveal(text.slice(isAtLineEnd ? cursor : nextAt, from + 3 * REACH)).split('\n');
  const under = span(isAtLineEnd ? ' ' : reveal(text.slice(cursor, nextAt)), verbatim() | AT_CURSOR);
  const current = [...typed(before.pop()), under, ...typed(after.shift())];
  return [...before.map(typed), current, ...after.map(typed)];
}

/** The buffer after its label, wrapped, and at most `height` lines of it around the cursor. */
export function editorView(
  buffer: TextBuffer,
  label: Line,
  width: number,
  height: number,
  placeholder = '',
): InputView {
  const margin = widthOf(label) > width / 3 ? 0 : widthOf(label);
  if (!buffer.text && widthOf(label) < width)
    return { lines: [[...label, muted(placeholder)]], cursor: { x: widthOf(label), y: 0 } };
  const rows = logicalLines(buffer)
    .flatMap((line, index) => wrap(index || margin ? line : [...label, ...line], Math.max(1, width - margin - 1)))
    .map((row, index) => (margin ? [...(index ? [blank(margin)] : label), ...row] : row));
  const cursorRow = rows.findIndex((row) => row.some(isAtCursor));
  const y = Math.max(0, cursorRow);
  const x = widthOf(rows[y]?.slice(0, rows[y].findIndex(isAtCursor)) ?? []);
  const top = Math.max(0, y - height + 1);
  const lines = rows.slice(top, top + height);
  if (top && height > 1) lines[0] = [...label, muted(`… more above, ${describeSize(buffer.text)} in all`)];
  return { lines, cursor: { x, y: y - top } };
}
