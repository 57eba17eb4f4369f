import type { Line } from './text/line.ts';

/** An item's lines. An array will do; so will something that makes each line when it is asked for. */
export interface Rows {
  readonly length: number;
  at(index: number): Line | undefined;
}

/** A list that is walked from any item, so that nothing out of sight is ever drawn or counted. */
export interface Source<Item> {
  /** With no item, the first or, going backwards, the last. */
  neighbour(item: Item | undefined, direction: 1 | -1): Item | undefined;
  /** At least one. */
  rows(item: Item): Rows;
  /** What stands for an item now: itself, whatever it has been folded into, or nothing. */
  resolve(item: Item): Item | undefined;
  /** What to keep in view while following. By default, the end. */
  followed?(): Item | undefined;
}

export interface Spot<Item> {
  item: Item;
  line: number;
}

const same = <Item>(a: Spot<Item>, b?: Spot<Item>): boolean => a.item === b?.item && a.line === b.line;

/** The visible part of a source, with a cursor that moves a line at a time. */
export class Viewport<Item> {
  cursor?: Spot<Item>;
  height = 1;
  /** Undefined while following. */
  private top?: Spot<Item>;
  private readonly drawn = new Map<Item, Rows>();

  constructor(private readonly source: Source<Item>) {}

  get isFollowing(): boolean {
    return this.top === undefined;
  }

  /** The lines in view, and which of them has the cursor (or -1). */
  render(height: number): { lines: Line[]; cursorRow: number } {
    this.height = height;
    this.refresh();
    const spots = this.window();
    if (this.cursor && !spots.some((spot) => same(spot, this.cursor))) this.place(this.cursor, 1);
    const shown = this.cursor ? this.window() : spots;
    const lines = shown.map(({ item, line }) => this.rowsOf(item).at(line) ?? []);
    return { lines, cursorRow: shown.findIndex((spot) => same(spot, this.cursor)) };
  }

  /** The first move only shows the cursor, unless it is by more than a line. */
  move(lines: number): void {
    this.refresh();
    const spots = this.window();
    const followed = this.source.followed?.();
    const start = this.cursor ?? (followed === undefined ? spots.at(lines < 0 ? -1 : 0) : { item: followed, line: 0 });
    if (!start || !spots[0]) return;
    if (Math.abs(lines) > 1) this.top = this.walk(spots[0], lines);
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

  spotAt(row: number): Spot<Item> | undefined {
    this.refresh();
    return this.window()[row];
  }

  private place(cursor: Spot<Item>, direction: number): void {
    const spots = this.window();
    this.cursor = cursor;
    if (spots.some((spot) => same(spot, cursor))) this.top = spots[0];
    else this.top = direction > 0 ? this.walk(cursor, 1 - this.height) : cursor;
  }

  private refresh(): void {
    this.drawn.clear();
    this.top = this.mend(this.top);
    this.cursor = this.mend(this.cursor);
  }

  private mend(spot?: Spot<Item>): Spot<Item> | undefined {
    const item = spot && this.source.resolve(spot.item);
    if (!spot || item === undefined) return undefined;
    return { item, line: item === spot.item ? Math.min(spot.line, this.rowsOf(item).length - 1) : 0 };
  }

  private rowsOf(item: Item): Rows {
    const rows = this.drawn.get(item) ?? this.source.rows(item);
    this.drawn.set(item, rows);
    return rows;
  }

  private window(): Spot<Item>[] {
    const followed = this.source.followed?.();
    const anchor =
      followed === undefined
        ? this.step(undefined, -1)
        : this.walk({ item: followed, line: 0 }, -Math.floor(this.height / 3));
    const spots: Spot<Item>[] = [];
    for (let spot = this.top ?? anchor; spot && spots.length < this.height; spot = this.step(spot, 1)) spots.push(spot);
    for (let spot = spots[0]; spot && spots.length < this.height;) {
      spot = this.step(spot, -1);
      if (spot) spots.unshift(spot);
    }
    return spots;
  }

  private step(from: Spot<Item> | undefined, direction: 1 | -1): Spot<Item> | undefined {
    const line = (from?.line ?? 0) + direction;
    if (from && line >= 0 && line < this.rowsOf(from.item).length) return { item: from.item, line };
    const item = this.source.neighbour(from?.item, direction);
    return item === undefined ? undefined : { item, line: direction > 0 ? 0 : this.rowsOf(item).length - 1 };
  }

  private walk(from: Spot<Item>, lines: number): Spot<Item> {
    let spot = from;
    for (let left = Math.abs(lines); left > 0; left--) spot = this.step(spot, lines > 0 ? 1 : -1) ?? spot;
    return spot;
  }
}
