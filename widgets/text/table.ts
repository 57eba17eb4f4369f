import { blank, joinLines, muted, widthOf, type Line } from './line.ts';
import { wrap } from './wrap.ts';

export type Alignment = 'left' | 'right' | 'center';

const MIN_WIDTH = 3;

/** Takes from the widest columns until the table fits. */
function columnWidths(rows: readonly Line[][], width: number): number[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? [])), 1),
  );
  const room = width - 3 * (widths.length - 1);
  const total = (limit: number): number => widths.reduce((sum, each) => sum + Math.min(each, limit), 0);
  let limit = Math.max(MIN_WIDTH, room);
  while (limit > MIN_WIDTH && total(limit) > room) limit--;
  return widths.map((each) => Math.min(each, limit));
}

function withoutHangingSpace(line: Line): Line {
  return line.map((part, index) => (index === line.length - 1 ? { ...part, text: part.text.trimEnd() } : part));
}

function align(cell: Line, width: number, alignment: Alignment = 'left'): Line {
  const spare = width - widthOf(cell);
  const before = { left: 0, right: spare, center: Math.floor(spare / 2) }[alignment];
  return [blank(before), ...cell, blank(spare - before)];
}

/** The first row is the head. Cells that don't fit wrap. */
export function table(rows: readonly Line[][], alignments: readonly Alignment[], width: number): Line[] {
  const widths = columnWidths(rows, width);
  const rule = [muted(widths.map((each) => '─'.repeat(each)).join('─┼─'))];
  return rows.flatMap((row, index) => {
    const cells = widths.map((each, column) => wrap(row[column] ?? [], each).map(withoutHangingSpace));
    const height = Math.max(...cells.map(({ length }) => length));
    const at = (y: number): Line[] => widths.map((each, x) => align(cells[x]?.[y] ?? [], each, alignments[x]));
    const lines = Array.from({ length: height }, (_, y) => joinLines(at(y), muted(' │ ')));
    return index ? lines : [...lines, rule];
  });
}
