import { plainText, type Line } from '../../../widgets/text/line.ts';
import { Viewport, type ItemSource, type Rows } from '../../../widgets/viewport.ts';
import type { Archive } from '../../client/archive.ts';
import type { LoggedView } from '../../client/view.ts';
import type { Settings } from '../../config/settings.ts';
import type { TreeNode } from '../../session/tree.ts';

export interface PaneContext {
  view: LoggedView;
  archive: Archive;
  settings: Settings;
  /** The session's clock, which in a replay is not the wall's. */
  now(): number;
}

/** What the keys that act on a selected item need to know of it. */
export interface ItemContent {
  /** What is searched and copied. */
  text: string;
  file?: string;
  node?: TreeNode;
  /** A plan step, or a task without steps. */
  stepId?: string;
  /** The same in the report, where it can be looked into but not ticked. */
  reportedStep?: string;
}

/** A scrolling list with a title. Moving, expanding, searching and copying work the same in every one. */
export abstract class Pane<Item> implements ItemSource<Item> {
  readonly viewport: Viewport<Item> = new Viewport(this);
  protected width = 0;
  /** What the user has expanded or collapsed. */
  protected readonly toggled = new Map<Item, boolean>();

  abstract readonly name: string;
  abstract neighbour(item: Item | undefined, direction: 1 | -1): Item | undefined;
  abstract rows(item: Item): Rows;
  abstract resolve(item: Item): Item | undefined;
  abstract contentOf(item: Item): ItemContent;
  /** Left out by a pane that grows at its end. */
  followed?(): Item | undefined;
  /** In order, including collapsed ones. */
  protected abstract allItems(): Item[];

  get selected(): ItemContent | undefined {
    return this.viewport.cursor && this.contentOf(this.viewport.cursor.item);
  }

  /** Follows the name in the title. */
  status(_width: number): Line {
    return [];
  }

  render(width: number, height: number): { lines: Line[]; cursorRow: number } {
    this.width = width;
    const shown = this.viewport.render(height);
    return shown.lines.length ? shown : { ...shown, lines: this.whenEmpty() };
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
    this.toggle(item);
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
      if (!this.contentOf(item).text.toLowerCase().includes(wanted)) continue;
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

  protected whenEmpty(): Line[] {
    return [];
  }

  protected isExpandable(_item: Item): boolean {
    return false;
  }

  protected toggle(_item: Item): void {}

  /** Unfolds whatever the item is inside of. */
  protected reveal(_item: Item): void {}

  private linesWith(item: Item, wanted: string): number[] {
    const rows = this.rows(item);
    const texts = Array.from({ length: rows.length }, (_, line) => plainText(rows.at(line) ?? []));
    return texts.flatMap((text, line) => (text.toLowerCase().includes(wanted) ? [line] : []));
  }
}

/** A pane whose items are the numbers below `count`. */
export abstract class IndexedPane extends Pane<number> {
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

/** Lines to read from the top: the help, a diff, the statistics. */
export class TextPane extends IndexedPane {
  private lines: Line[] = [];
  private drawnFor = '';

  constructor(
    readonly name: string,
    private readonly draw: (width: number, height: number) => Line[],
    /** Changes when the lines must be drawn again. */
    private readonly revision: () => unknown = () => 0,
  ) {
    super();
  }

  protected get count(): number {
    return this.lines.length;
  }

  override render(width: number, height: number): { lines: Line[]; cursorRow: number } {
    const key = JSON.stringify([width, height, this.revision()]);
    if (key !== this.drawnFor) this.lines = this.draw(width, height);
    this.drawnFor = key;
    return super.render(width, height);
  }

  override followed(): number | undefined {
    return this.resolve(0);
  }

  rows(index: number): Line[] {
    return [this.lines[index] ?? []];
  }

  contentOf(index: number): ItemContent {
    return { text: plainText(this.lines[index] ?? []) };
  }
}

const MAX_CACHED = 200;

/** Caches the lines of recently drawn items. It is bounded, so a long session uses no more memory. */
export class LineCache<Key> {
  private readonly drawn = new Map<Key, { inputs: unknown[]; lines: Line[] }>();

  linesFor(key: Key, inputs: unknown[], draw: () => Line[]): Line[] {
    const cached = this.drawn.get(key);
    if (cached?.inputs.every((input, index) => input === inputs[index])) return cached.lines;
    if (this.drawn.size >= MAX_CACHED) this.drawn.delete(this.drawn.keys().next().value as Key);
    const lines = draw();
    this.drawn.set(key, { inputs, lines });
    return lines;
  }
}
