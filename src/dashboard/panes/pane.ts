import { textOf, type Line } from '../../../widgets/text/line.ts';
import { Viewport, type Rows, type Source } from '../../../widgets/viewport.ts';
import type { LoggedView } from '../../client/logged-view.ts';
import type { Settings } from '../../config/settings.ts';
import type { TreeNode } from '../../session/tree.ts';
import type { Archive } from '../archive/archive.ts';

export interface PaneContext {
  view: LoggedView;
  archive: Archive;
  settings: Settings;
  /** The session's clock, which in a replay is not the wall's. */
  now(): number;
}

/** What a row stands for, for the keys that act on it. */
export interface Subject {
  /** What is searched and copied. */
  text: string;
  file?: string;
  node?: TreeNode;
  /** A plan step, or a task without steps. */
  stepId?: string;
}

/** A scrolling list with a title. Moving, expanding, searching and copying work the same in every one. */
export abstract class Pane<Item> implements Source<Item> {
  readonly viewport: Viewport<Item> = new Viewport(this);
  protected width = 0;
  /** What the user has expanded or collapsed. */
  protected readonly chosen = new Map<Item, boolean>();

  abstract readonly name: string;
  abstract neighbour(item: Item | undefined, direction: 1 | -1): Item | undefined;
  abstract rows(item: Item): Rows;
  abstract resolve(item: Item): Item | undefined;
  abstract subjectOf(item: Item): Subject;
  /** Left out by a pane that grows at its end. */
  followed?(): Item | undefined;
  /** In order, those folded away too. */
  protected abstract everything(): Item[];

  get selected(): Subject | undefined {
    return this.viewport.cursor && this.subjectOf(this.viewport.cursor.item);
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
    const before = [...this.chosen];
    return () => {
      this.chosen.clear();
      for (const [item, isExpanded] of before) this.chosen.set(item, isExpanded);
    };
  }

  toStart(): void {
    const first = this.neighbour(undefined, 1);
    if (first !== undefined) this.viewport.select(first);
  }

  /** The end of a pane that grows is the present, and is followed. */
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
  find(query: string, direction: 1 | -1, skip: boolean): boolean {
    const wanted = query.toLowerCase();
    const { cursor } = this.viewport;
    const items = direction > 0 ? this.everything() : this.everything().reverse();
    const start = cursor ? Math.max(0, items.indexOf(cursor.item)) : 0;
    const ahead = (line: number): boolean => !cursor || (line - cursor.line) * direction >= Number(skip);
    for (const [step, item] of [...items.slice(start), ...items.slice(0, start + 1)].entries()) {
      if (!this.subjectOf(item).text.toLowerCase().includes(wanted)) continue;
      this.reveal(item);
      if (!this.linesWith(item, wanted).length) this.chosen.set(item, true);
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
    return Array.from({ length: rows.length }, (_, line) => line).filter((line) =>
      textOf(rows.at(line) ?? [])
        .toLowerCase()
        .includes(wanted),
    );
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

  protected everything(): number[] {
    return Array.from({ length: this.count }, (_, index) => index);
  }
}
