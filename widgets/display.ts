import blessed, { type Widgets } from 'blessed';
import { oneLine } from '../src/text/sanitise.ts';
import { writeCells } from './repairs/cells.ts';
import { offscreen, type Cell } from './repairs/offscreen.ts';
import { Painter, type Point } from './repairs/painter.ts';
import { inAscii, type Look } from './repairs/pen.ts';
import { blank, clip, span, widthOf, type Line } from './text/line.ts';
import { THEME } from './text/style.ts';

export interface Area extends Point {
  width: number;
  height: number;
}

export interface Panel {
  area: Area;
  /** `box` is a border all round, `rule` a line on top. Both carry the title, and `aside` at the right. */
  frame?: 'box' | 'rule';
  title?: Line;
  aside?: Line;
  isFocused?: boolean;
  lines: readonly Line[];
}

/** All that is on the screen. Panels cover it, and don't overlap. */
export interface Scene {
  panels: Panel[];
  cursor?: Point;
  windowTitle: string;
}

export function contains({ x, y, width, height }: Area, point: Point): boolean {
  return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
}

/** Where a panel's lines go: inside its frame, with a margin at each side. */
export function insideOf({ x, y, width, height }: Area, frame?: Panel['frame']): Area {
  const side = frame === 'box' ? 2 : 1;
  const [top, bottom] = [frame ? 1 : 0, frame === 'box' ? 1 : 0];
  return { x: x + side, y: y + top, width: Math.max(0, width - 2 * side), height: Math.max(0, height - top - bottom) };
}

function writeTitle(row: Cell[] | undefined, { area, frame, title = [], aside = [], isFocused }: Panel): void {
  const { x, width } = area;
  if (frame === 'rule') writeCells(row, x, width, [span('─'.repeat(width), isFocused ? THEME.accent : THEME.muted)]);
  const left = clip(title, width - 4);
  if (left.length) writeCells(row, x + 1, width - 2, [blank(1), ...left, blank(1)]);
  const room = widthOf(aside) + 2;
  if (aside.length && widthOf(left) + room + 5 < width)
    writeCells(row, x + width - room - 1, room, [blank(1), ...aside, blank(1)]);
}

/** Turns scenes into the bytes that show them: a blessed box for each panel, then only the cells that changed. */
export class Display {
  private readonly surface = offscreen(1, 1);
  private readonly boxes: Widgets.BoxElement[] = [];
  private readonly painter: Painter;
  private windowTitle = '';

  constructor(private readonly look: Look) {
    this.painter = new Painter(look);
  }

  /** The next scene is painted whole. */
  forget(): void {
    this.painter.forget();
    this.windowTitle = '';
  }

  show({ panels: all, cursor, windowTitle }: Scene, columns: number, rows: number): string {
    const { screen } = this.surface;
    if (screen.width !== columns || screen.height !== rows) this.surface.resize(columns, rows);
    const panels = all.filter(({ area }) => area.width > 0 && area.height > 0);
    panels.forEach((panel, index) => this.placeBox(index, panel));
    for (const spare of this.boxes.splice(panels.length)) spare.detach();

    const cells = this.surface.render();
    const bands = panels.flatMap((panel) => {
      const { x, y, width, height } = insideOf(panel.area, panel.frame);
      if (panel.frame) writeTitle(cells[panel.area.y], panel);
      panel.lines.slice(0, height).forEach((line, row) => writeCells(cells[y + row], x, width, line));
      return panel.area.width === columns && height > 2 ? [{ top: y, height }] : [];
    });
    return this.retitle(windowTitle) + this.painter.paint(cells, bands, cursor);
  }

  private retitle(windowTitle: string): string {
    if (windowTitle === this.windowTitle) return '';
    this.windowTitle = windowTitle;
    const title = oneLine(windowTitle, 120);
    return `\x1b]2;${this.look.ascii ? inAscii(title) : title}\x07`;
  }

  private placeBox(index: number, { area, frame, isFocused }: Panel): void {
    const box = (this.boxes[index] ??= blessed.box({ parent: this.surface.screen, screen: this.surface.screen }));
    const border = frame === 'box' ? { type: 'line', left: true, top: true, right: true, bottom: true } : undefined;
    Object.assign(box.position, { left: area.x, top: area.y, width: area.width, height: area.height });
    // blessed's own styles can't be dim, so its attribute for the border is given directly.
    const borderStyle = isFocused ? THEME.accent : THEME.muted;
    const style = { border: {} };
    Object.assign(box, {
      border,
      style,
      sattr: (part: object) => (part === style.border ? borderStyle : blank(0).style),
    });
  }
}
