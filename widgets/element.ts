// blessed's element, and the two kinds that Wilk's screens are built from: groups, and panels of lines.
import blessed, { type Widgets } from 'blessed';
import { writeCells, type CellRow } from './paint/offscreen.ts';
import type { Point } from './paint/painter.ts';
import { blank, clip, isSameLine, span, widthOf, type Line } from './text/line.ts';
import { PLAIN, THEME, type Style } from './text/style.ts';

export type BlessedScreen = Widgets.Screen;

/** Within the parent. An element fills what it is given no size for, and blessed works out the cells. */
export type Position = Partial<Record<'left' | 'top' | 'right' | 'bottom' | 'width' | 'height', number>>;

/** `box` is a border all round, `rule` a line on top. Both carry a title. */
export type Frame = 'box' | 'rule';

export interface Area extends Point {
  width: number;
  height: number;
}

/** An element's edges on the screen, and the number of the frame that they were worked out for. */
type Coords = Record<'xi' | 'xl' | 'yi' | 'yl' | 'renders', number>;

/** What Wilk uses of blessed's box. The published types offer no class to extend, and leave out the layout's members. */
export interface Element {
  readonly screen: BlessedScreen & { lines: CellRow[]; renders: number };
  readonly parent: Element | null;
  readonly children: Element[];
  readonly height: number;
  /** What the border and the padding take. */
  readonly ileft: number;
  readonly itop: number;
  readonly iwidth: number;
  readonly iheight: number;
  position: Position;
  hidden: boolean;
  border?: object;
  padding: Record<'left' | 'top' | 'right' | 'bottom', number>;
  style: { border?: object };
  lpos?: Coords;
  append(child: Element): void;
  detach(): void;
  render(): void;
  sattr(style: object): Style;
  _getCoords(isRendering: true): Coords | undefined;
}

const Box = blessed.box as unknown as new (options: object) => Element;

/** Lays out its children, which cover it, and draws nothing itself. */
export class Group extends Box {
  constructor(screen: BlessedScreen, children: Element[]) {
    super({ screen, children });
  }

  override render(): void {
    this.lpos = this._getCoords(true);
    if (!this.lpos) return;
    this.placeChildren?.(this.lpos.xl - this.lpos.xi, this.lpos.yl - this.lpos.yi);
    for (const child of this.children) if (!child.hidden) child.render();
  }

  /** For a group whose children's positions depend on its size. */
  protected placeChildren?(width: number, height: number): void;
}

export interface PanelContent {
  title?: Line;
  /** At the right of the title's row. */
  aside?: Line;
  lines: readonly Line[];
  /** Where the terminal's cursor stands in `lines`. */
  cursor?: Point;
}

const LINE_BORDER = { type: 'line', left: true, top: true, right: true, bottom: true };

/**
 * An element that shows styled lines. Its `render` calls `layOut`, and then `write` with the lines that fit.
 * Panels never overlap, so the cells of one that has stayed in place are intact, and only changed lines are written.
 */
export abstract class Panel extends Box {
  isFocused = false;
  /** Where the lines go, as of the last frame. */
  inner: Area = { x: 0, y: 0, width: 0, height: 0 };
  /** With the frame. blessed's `width` would work it out again through every parent. */
  outerWidth = 0;
  /** blessed clears an element that has padding, and so need not fill it with its empty content too. */
  protected readonly _noFill = true;
  private frame?: Frame;
  private drawnFrom: unknown[] = [];
  private written?: PanelContent;

  constructor(screen: BlessedScreen) {
    super({ screen, padding: { left: 1, right: 1 }, style: { border: {} } });
  }

  /** Whether the last frame drew it. */
  get isOnScreen(): boolean {
    return this.lpos?.renders === this.screen.renders - 1;
  }

  /** The terminal's cursor, if it is in this panel. */
  get cursor(): Point | undefined {
    const { x, y, width } = this.inner;
    const cursor = this.written?.cursor;
    return cursor && { x: x + Math.min(cursor.x, width), y: y + cursor.y };
  }

  private get borderStyle(): Style {
    return this.isFocused ? THEME.accent : THEME.muted;
  }

  place(position: Position, frame?: Frame): this {
    this.position = position;
    this.frame = frame;
    this.border = frame === 'box' ? LINE_BORDER : undefined;
    this.padding.top = frame === 'rule' ? 1 : 0;
    return this;
  }

  covers({ x, y }: Point): boolean {
    const { xi = 0, xl = 0, yi = 0, yl = 0 } = this.lpos ?? {};
    return this.isOnScreen && x >= xi && x < xl && y >= yi && y < yl;
  }

  /** blessed asks this for the attribute of a style. Its own answer can't be dim. */
  override sattr(style: object): Style {
    return style === this.style.border ? this.borderStyle : PLAIN;
  }

  /** Has blessed place the panel and, if it has moved, clear it and draw its border. False if it has no room. */
  protected layOut(): boolean {
    const coords = this._getCoords(true);
    if (!coords || coords.xl <= coords.xi || coords.yl <= coords.yi) return false;
    const { xi, xl, yi, yl } = coords;
    const inputs = [xi, xl, yi, yl, this.frame, this.isFocused, this.screen.lines];
    const before = this.drawnFrom;
    if (!this.isOnScreen || inputs.some((input, index) => input !== before[index])) {
      super.render();
      this.drawnFrom = inputs;
      this.written = undefined;
      this.outerWidth = xl - xi;
      const [width, height] = [Math.max(0, xl - xi - this.iwidth), Math.max(0, yl - yi - this.iheight)];
      this.inner = { x: xi + this.ileft, y: yi + this.itop, width, height };
    }
    this.lpos = coords;
    return true;
  }

  protected write(content: PanelContent): void {
    const { title, aside, lines } = content;
    const before = this.written;
    this.written = content;
    if (this.frame && !(before && isSameLine(title, before.title) && isSameLine(aside, before.aside)))
      this.writeTitle(content);
    const { x, y, width, height } = this.inner;
    const cells = this.screen.lines;
    for (let row = 0; row < height; row++) {
      if (!isSameLine(lines[row], before?.lines[row])) writeCells(cells[y + row], x, width, lines[row] ?? []);
    }
  }

  private writeTitle({ title = [], aside = [] }: PanelContent): void {
    const { xi = 0, xl = 0, yi = 0 } = this.lpos ?? {};
    const [row, width] = [this.screen.lines[yi], xl - xi];
    const corner = this.frame === 'box' ? 1 : 0;
    writeCells(row, xi + corner, width - 2 * corner, [span('─'.repeat(width), this.borderStyle)]);
    const label = (left: number, line: Line): void =>
      writeCells(row, left, widthOf(line) + 2, [blank(1), ...line, blank(1)]);
    const name = clip(title, width - 4);
    if (name.length) label(xi + 1, name);
    if (aside.length && widthOf(name) + widthOf(aside) + 7 < width) label(xl - widthOf(aside) - 3, aside);
  }
}

/** Shows the lines that it is given: a header, a footer, an input. */
export class LinesPanel extends Panel {
  private given: PanelContent = { lines: [] };

  /** Takes as many rows as there are lines, above `bottom`. Gives the `bottom` of what stands on it. */
  stackOn(bottom: number, content: PanelContent): number {
    this.place({ bottom, height: content.lines.length }).setLines(content);
    return bottom + content.lines.length;
  }

  setLines(content: PanelContent): void {
    this.given = content;
  }

  override render(): void {
    if (this.layOut()) this.write(this.given);
  }
}
