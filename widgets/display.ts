import blessed, { type Widgets } from 'blessed';
import { oneLine } from '../src/text/sanitise.ts';
import { offscreen, writeCells, type CellRow } from './paint/offscreen.ts';
import { Painter, type Point } from './paint/painter.ts';
import { inAscii, type PaintOptions } from './paint/pen.ts';
import { blank, clip, isSameLine, span, widthOf, type Line } from './text/line.ts';
import { PLAIN, THEME, type Style } from './text/style.ts';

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

const borderStyleOf = ({ isFocused }: Panel): Style => (isFocused ? THEME.accent : THEME.muted);

function writeTitle(row: CellRow | undefined, panel: Panel): void {
  const { area, frame, title = [], aside = [] } = panel;
  const { x, width } = area;
  const corner = frame === 'box' ? 1 : 0;
  writeCells(row, x + corner, width - 2 * corner, [span('─'.repeat(width), borderStyleOf(panel))]);
  const write = (left: number, line: Line): void =>
    writeCells(row, left, widthOf(line) + 2, [blank(1), ...line, blank(1)]);
  const name = clip(title, width - 4);
  if (name.length) write(x + 1, name);
  if (aside.length && widthOf(name) + widthOf(aside) + 7 < width) write(x + width - widthOf(aside) - 3, aside);
}

/** Writes what differs from `before`: the same panel a frame earlier, if its box has not been drawn afresh since. */
function writePanel(cells: readonly CellRow[], panel: Panel, before?: Panel): void {
  const { area, frame, title, aside, lines } = panel;
  if (frame && !(before && isSameLine(title, before.title) && isSameLine(aside, before.aside)))
    writeTitle(cells[area.y], panel);
  const { x, y, width, height } = insideOf(area, frame);
  for (let row = 0; row < height; row++) {
    if (!isSameLine(lines[row], before?.lines[row])) writeCells(cells[y + row], x, width, lines[row] ?? []);
  }
}

/** Turns scenes into the bytes that show them: a blessed box for each panel, and then only the lines that changed. */
export class Display {
  private readonly surface = offscreen(1, 1);
  private readonly boxes: Widgets.BoxElement[] = [];
  private readonly painter: Painter;
  private last: { layout: string; cells: CellRow[]; panels: Panel[] } = { layout: '', cells: [], panels: [] };
  private windowTitle = '';

  constructor(private readonly options: PaintOptions) {
    this.painter = new Painter(options);
  }

  /** The next scene is painted whole. */
  invalidate(): void {
    this.painter.invalidate();
    this.windowTitle = '';
  }

  show({ panels: all, cursor, windowTitle }: Scene, columns: number, rows: number): string {
    const panels = all.filter(({ area }) => area.width > 0 && area.height > 0);
    const layout = JSON.stringify([
      columns,
      rows,
      panels.map(({ area, frame, isFocused }) => [area, frame, isFocused]),
    ]);
    if (layout !== this.last.layout) this.last = { layout, cells: this.drawBoxes(panels, columns, rows), panels: [] };

    const { cells } = this.last;
    panels.forEach((panel, index) => writePanel(cells, panel, this.last.panels[index]));
    this.last.panels = panels;
    const regions = panels.flatMap(({ area, frame }) => {
      const { y, height } = insideOf(area, frame);
      return area.width === columns && height > 2 ? [{ top: y, height }] : [];
    });
    return this.retitle(windowTitle) + this.painter.paint(cells, regions, cursor);
  }

  private retitle(windowTitle: string): string {
    if (windowTitle === this.windowTitle) return '';
    this.windowTitle = windowTitle;
    const title = oneLine(windowTitle, 120);
    return `\x1b]2;${this.options.ascii ? inAscii(title) : title}\x07`;
  }

  private drawBoxes(panels: readonly Panel[], columns: number, rows: number): CellRow[] {
    const { screen } = this.surface;
    if (screen.width !== columns || screen.height !== rows) this.surface.resize(columns, rows);
    panels.forEach((panel, index) => this.placeBox(index, panel));
    for (const spare of this.boxes.splice(panels.length)) spare.detach();
    return this.surface.render();
  }

  private placeBox(index: number, panel: Panel): void {
    const { area, frame } = panel;
    const box = (this.boxes[index] ??= blessed.box({ parent: this.surface.screen, screen: this.surface.screen }));
    const border = frame === 'box' ? { type: 'line', left: true, top: true, right: true, bottom: true } : undefined;
    Object.assign(box.position, { left: area.x, top: area.y, width: area.width, height: area.height });
    // blessed's own styles can't be dim, so its attribute for the border is given directly.
    const style = { border: {} };
    Object.assign(box, {
      border,
      style,
      sattr: (part: object) => (part === style.border ? borderStyleOf(panel) : PLAIN),
    });
  }
}
