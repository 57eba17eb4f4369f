import type { Line } from './text/line.ts';

/** An item's lines. An array will do; so will something that makes each line when it is asked for. */
export interface Rows {
  readonly length: number;
  at(index: number): Line | undefined;
}

/** A list that is walked from any item, so that nothing out of sight is ever drawn or counted. */
export interface ItemSource<Item> {
  /** With no item, the first or, going backwards, the last. */
  neighbour(item: Item | undefined, direction: 1 | -1): Item | undefined;
  /** At least one. */
  rows(item: Item): Rows;
  /** The item itself if it is visible, else the item that it is collapsed into. Undefined if it is gone. */
  resolve(item: Item): Item | undefined;
  /** What to keep in view while following. By default, the end. */
  followed?(): Item | undefined;
}

export interface Position<Item> {
  item: Item;
  line: number;
}

const same = <Item>(a: Position<Item>, b?: Position<Item>): boolean => a.item === b?.item && a.line === b.line;

/** The visible part of a source, with a cursor that moves a line at a time. */
export class Viewport<Item> {
  cursor?: Position<Item>;
  height = 1;
  /** Undefined while following. */
  private top?: Position<Item>;
  private readonly drawn = new Map<Item, Rows>();

  constructor(private readonly source: ItemSource<Item>) {}

  get isFollowing(): boolean {
    return this.top === undefined;
  }

  /** The lines in view, and which of them has the cursor (or -1). */
  render(height: number): { lines: Line[]; cursorRow: number } {
    this.height = height;
    this.refresh();
    const positions = this.window();
    if (this.cursor && !positions.some((position) => same(position, this.cursor))) this.place(this.cursor, 1);
    const shown = this.cursor ? this.window() : positions;
    const lines = shown.map(({ item, line }) => this.rowsOf(item).at(line) ?? []);
    return { lines, cursorRow: shown.findIndex((position) => same(position, this.cursor)) };
  }

  /** The first move only shows the cursor, unless it is by more than a line. */
  move(lines: number): void {
    this.refresh();
    const positions = this.window();
    const followed = this.source.followed?.();
    const start =
      this.cursor ?? (followed === undefined ? positions.at(lines < 0 ? -1 : 0) : { item: followed, line: 0 });
    if (!start || !positions[0]) return;
    if (Math.abs(lines) > 1) this.top = this.walk(positions[0], lines);
    this.place(this.cursor || Math.abs(lines) > 1 ? this.walk(start, lines) : start, lines);
  }

  /** Moves the view and drops the cursor, as a mouse wheel does. Reaching the end resumes following. */
  scroll(lines: number): void {
    this.refresh();
    const [first] = this.window();
    this.cursor = undefined;
    this.top = first && this.walk(first, lines);
    const last = this.window().at(-1);
    if (lines > 0 && last && !this.step(last, 1) && !this.source.followed) this.follow();
  }

  select(item: Item, line = 0, direction = -1): void {
    this.refresh();
    this.place({ item, line }, direction);
  }

  /** Scrolls the cursor's item as far into view as it can go without its first line leaving. */
  showWholeItem(): void {
    if (!this.cursor) return;
    const { item } = this.cursor;
    this.refresh();
    this.place({ item, line: Math.min(this.rowsOf(item).length, this.height) - 1 }, 1);
    this.place({ item, line: 0 }, -1);
  }

  follow(): void {
    this.top = this.cursor = undefined;
  }

  positionAt(row: number): Position<Item> | undefined {
    this.refresh();
    return this.window()[row];
  }

  private place(cursor: Position<Item>, direction: number): void {
    const positions = this.window();
    this.cursor = cursor;
    if (positions.some((position) => same(position, cursor))) this.top = positions[0];
    else this.top = direction > 0 ? this.walk(cursor, 1 - this.height) : cursor;
  }

  private refresh(): void {
    this.drawn.clear();
    this.top = this.relocate(this.top);
    this.cursor = this.relocate(this.cursor);
  }

  private relocate(position?: Position<Item>): Position<Item> | undefined {
    const item = position && this.source.resolve(position.item);
    if (!position || item === undefined) return undefined;
    return { item, line: item === position.item ? Math.min(position.line, this.rowsOf(item).length - 1) : 0 };
  }

  private rowsOf(item: Item): Rows {
    const rows = this.drawn.get(item) ?? this.source.rows(item);
    this.drawn.set(item, rows);
    return rows;
  }

  private window(): Position<Item>[] {
    const followed = this.source.followed?.();
    const anchor =
      followed === undefined
        ? this.step(undefined, -1)
        : this.walk({ item: followed, line: 0 }, -Math.floor(this.height / 3));
    const positions: Position<Item>[] = [];
    for (
      let position = this.top ?? anchor;
      position && positions.length < this.height;
      position = this.step(position, 1)
    )
      positions.push(position);
    for (let position = positions[0]; position && positions.length < this.height;) {
      position = this.step(position, -1);
      if (position) positions.unshift(position);
    }
    return positions;
  }

  private step(from: Position<Item> | undefined, direction: 1 | -1): Position<Item> | undefined {
    const line = (from?.line ?? 0) + direction;
    if (from && line >= 0 && line < this.rowsOf(from.item).length) return { item: from.item, line };
    const item = this.source.neighbour(from?.item, direction);
    return item === undefined ? undefined : { item, line: direction > 0 ? 0 : this.rowsOf(item).length - 1 };
  }

  private walk(from: Position<Item>, lines: number): Position<Item> {
    let position = from;
    for (let left = Math.abs(lines); left > 0; left--) position = this.step(position, lines > 0 ? 1 : -1) ?? position;
    return position;
  }
}
