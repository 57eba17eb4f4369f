import { Panel } from '../element.ts';
import { muted, selectedLine, type Line } from '../text/line.ts';

export interface Table<Row> {
  title: Line;
  rows: readonly Row[];
  selected?: Row;
  /** Fits the columns to a width. */
  columns(width: number): { head: Line; row(row: Row): Line };
  whenEmpty: string;
}

/** Rows under a head that stays in place, scrolled so that the selected one is in sight. */
export class TablePane<Row> extends Panel {
  override isFocused = true;
  table?: Table<Row>;
  private firstRow = 0;

  override render(): void {
    this.place(this.position, this.height >= 3 ? 'box' : undefined);
    if (this.table && this.layOut()) this.write({ title: this.table.title, lines: this.visibleLines(this.table) });
  }

  private visibleLines(table: Table<Row>): Line[] {
    const { rows, selected } = table;
    if (selected === undefined) return [[muted(table.whenEmpty)]];
    const { width } = this.inner;
    const height = Math.max(1, this.inner.height - 1);
    const cursor = rows.indexOf(selected);
    this.firstRow = Math.min(cursor, Math.max(this.firstRow, cursor - height + 1));
    const columns = table.columns(width);
    const shown = rows.slice(this.firstRow, this.firstRow + height);
    return [
      columns.head,
      ...shown.map((row) => (row === selected ? selectedLine(columns.row(row), width) : columns.row(row))),
    ];
  }
}
