import { Panel } from '../element.ts';
import { blank, markMatches, plainText, selectedLine, span, type Line } from '../text/line.ts';
import { FLAGS, THEME, bold } from '../text/style.ts';
import { Viewport, type ItemSource, type Rows } from '../viewport.ts';

/** What is known of an item. A presenter adds what its keys need, and gets it back as `selected`. */
export interface ItemFacts {
  /** What is searched and copied. */
  text: string;
}

const MATCH = bold(THEME.attention) | FLAGS.inverse | FLAGS.underline;

/** A scrolling list with a title. Moving, expanding, searching and clicking work the same in every one. */
export abstract class ListPane<Item, Facts extends ItemFacts = ItemFacts> extends Panel implements ItemSource<Item> {
  readonly viewport: Viewport<Item> = new Viewport(this);
  /** What is being searched for. It is marked in the focused pane. */
  query = '';
  /** A hint at the right of the title. */
  aside: Line = [];
  /** What the user has expanded or collapsed. */
  protected readonly toggled = new Map<Item, boolean>();
  /** Blank rows above the first line. */
  protected rowsAbove = 0;

  abstract readonly name: string;
  abstract neighbour(item: Item | undefined, direction: 1 | -1): Item | undefined;
  abstract rows(item: Item): Rows;
  abstract resolve(item: Item): Item | undefined;
  /** Left out by a pane that grows at its end. */
  followed?(): Item | undefined;
  protected abstract factsOf(item: Item): Facts;
  /** In order, including collapsed ones. */
  protected abstract allItems(): Item[];

  get selected(): Facts | undefined {
    return this.viewport.cursor && this.factsOf(this.viewport.cursor.item);
  }

  /** For an arrow key. */
  moveOne(direction: 1 | -1): void {
    this.viewport.move(direction);
  }

  /** One click selects a row, and another expands it. `y` counts from the top of the screen. */
  click(y: number): void {
    const spot = this.viewport.positionAt(y - this.inner.y - this.rowsAbove);
    if (!spot) return;
    if (this.isFocused && spot.item === this.viewport.cursor?.item) this.toggleSelected();
    else this.viewport.select(spot.item, spot.line);
  }

  get canToggle(): boolean {
    return this.viewport.cursor !== undefined && this.isExpandable(this.viewport.cursor.item);
  }

  /** Gives a function that puts back what is expanded now. */
  rememberExpanded(): () => void {
    const before = [...this.toggled];
    return () => {
      this.toggled.clear();
      for (const [item, isExpanded] of before) this.toggled.set(item, isExpanded);
    };
  }

  toStart(): void {
    const first = this.neighbour(undefined, 1);
    if (first !== undefined) this.viewport.select(first);
  }

  /** In a pane that grows, this resumes following new output. */
  toEnd(): void {
    const last = this.neighbour(undefined, -1);
    if (this.followed && last !== undefined) this.viewport.select(last, 0, 1);
    else this.viewport.follow();
  }

  /** Wraps around. With nothing selected, it begins at the first or the last. */
  selectExpandable(direction: 1 | -1): void {
    for (const from of [this.viewport.cursor?.item, undefined]) {
      let item = this.neighbour(from, direction);
      while (item !== undefined && !this.isExpandable(item)) item = this.neighbour(item, direction);
      if (item !== undefined) return this.viewport.select(item, 0, direction);
    }
  }

  toggleSelected(): void {
    const item = this.viewport.cursor?.item;
    if (item === undefined || !this.isExpandable(item)) return;
    this.toggleItem(item);
    this.viewport.showWholeItem();
  }

  /** Selects the next line with `query`, unfolding what hides it. With `skip`, the cursor's own line doesn't count. */
  find(query: string, direction: 1 | -1, skip: boolean, wraps = true): boolean {
    const wanted = query.toLowerCase();
    const { cursor } = this.viewport;
    const items = direction > 0 ? this.allItems() : this.allItems().reverse();
    const start = cursor ? Math.max(0, items.indexOf(cursor.item)) : 0;
    const ahead = (line: number): boolean => !cursor || (line - cursor.line) * direction >= Number(skip);
    for (const [step, item] of [...items.slice(start), ...items.slice(0, wraps ? start + 1 : 0)].entries()) {
      if (!this.factsOf(item).text.toLowerCase().includes(wanted)) continue;
      this.reveal(item);
      if (!this.linesWith(item, wanted).length) this.toggled.set(item, true);
      const found = this.linesWith(item, wanted);
      const line = (found.length ? found : [0]).filter((each) => step > 0 || ahead(each)).at(direction > 0 ? 0 : -1);
      if (line === undefined) continue;
      this.viewport.select(item, line, direction);
      return true;
    }
    return false;
  }

  /** The lines in sight, with the selection and the matches marked. Nothing else is drawn or counted. */
  protected visibleLines(height = this.inner.height): Line[] {
    if (!height) return [];
    const { lines, cursorRow } = this.viewport.render(height);
    if (!this.isFocused) return lines;
    return lines.map((line, row) => {
      const shown = row === cursorRow ? selectedLine(line, this.inner.width) : line;
      return this.query ? markMatches(shown, this.query, MATCH) : shown;
    });
  }

  /** Writes the lines under the pane's name, which `status` follows. */
  protected writeList(lines: readonly Line[], status: Line = []): void {
    const name = span(this.name, this.isFocused ? bold(THEME.accent) | FLAGS.underline : bold());
    this.write({ title: status.length ? [name, blank(1), ...status] : [name], aside: this.aside, lines });
  }

  protected isExpandable(_item: Item): boolean {
    return false;
  }

  protected toggleItem(_item: Item): void {}

  /** Unfolds whatever the item is inside of. */
  protected reveal(_item: Item): void {}

  private linesWith(item: Item, wanted: string): number[] {
    const rows = this.rows(item);
    const texts = Array.from({ length: rows.length }, (_, line) => plainText(rows.at(line) ?? []));
    return texts.flatMap((text, line) => (text.toLowerCase().includes(wanted) ? [line] : []));
  }
}

/** A pane whose items are the numbers below `count`. */
export abstract class IndexedPane<Facts extends ItemFacts = ItemFacts> extends ListPane<number, Facts> {
  protected abstract get count(): number;

  neighbour(item: number | undefined, direction: 1 | -1): number | undefined {
    const next = (item ?? (direction > 0 ? -1 : this.count)) + direction;
    return next >= 0 && next < this.count ? next : undefined;
  }

  resolve(item: number): number | undefined {
    return this.count ? Math.min(item, this.count - 1) : undefined;
  }

  protected allItems(): number[] {
    return Array.from({ length: this.count }, (_, index) => index);
  }
}
