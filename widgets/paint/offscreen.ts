import blessed, { type Widgets } from 'blessed';
import type { Line } from '../text/line.ts';
import { PLAIN } from '../text/style.ts';
import { graphemeWidth, graphemes, isNarrow } from '../text/width.ts';

/** `[attribute, grapheme]`. The other cells of a wide grapheme hold the empty string. */
export type Cell = [style: number, text: string];

/** Whoever changes a cell sets `dirty`, as blessed does, and the painter clears it. */
export type CellRow = Cell[] & { dirty?: boolean };

export interface Offscreen {
  screen: Widgets.Screen;
  /** Lays out and renders the screen's boxes, and gives its cell buffer. */
  render(): CellRow[];
  resize(columns: number, rows: number): void;
}

interface ScreenInternals {
  lines: CellRow[];
  alloc(): void;
}

const nothing = (): void => {};

/**
 * A blessed screen that never touches a terminal or the process. Left to itself, blessed misreads modern terminfo
 * entries, runs `tmux -V`, writes synchronously, and exits on signals without restoring anything. Here it keeps its
 * boxes, layout and cell buffer; `Painter` and `Tty` do the rest.
 */
export function offscreen(columns: number, rows: number): Offscreen {
  const tput = { unicode: true, strings: {}, numbers: {} };
  const program = {
    cols: columns,
    rows,
    tput,
    options: {},
    isAlt: true,
    setupTput: nothing,
    on: nothing,
    clear: nothing,
    // Turns a tag into an escape sequence. A chart's tags only colour its title, so none is needed.
    _attr: () => '',
  };
  Object.assign(blessed.screen, { _bound: true });
  const screen = blessed.screen({ program } as unknown as Widgets.IScreenOptions);
  // blessed lists every screen, which would leak them, and with several it demands a `screen` for each box.
  Object.assign(blessed.screen, { instances: [], total: 1, global: screen });
  Object.assign(screen, { draw: nothing });
  // blessed would focus the first element and hold on to it, and so to a session that has been closed.
  Object.defineProperty(screen, 'focused', { value: screen });
  const internals = screen as unknown as ScreenInternals;
  internals.alloc();
  return {
    screen,
    render() {
      screen.render();
      return internals.lines;
    },
    resize(width, height) {
      Object.assign(program, { cols: width, rows: height });
      internals.alloc();
    },
  };
}

/**
 * Fills `width` cells of a row with a line, a grapheme to a cell. blessed's own content goes a code unit at a time, so
 * emoji move its borders, and it reads braces as tags.
 */
export function writeCells(row: CellRow | undefined, left: number, width: number, line: Line): void {
  if (!row) return;
  row.dirty = true;
  const end = Math.min(left + width, row.length);
  let x = left;
  const put = (style: number, text: string): void => {
    const cell = row[x++];
    if (!cell) return;
    cell[0] = style;
    cell[1] = text;
  };
  spans: for (const { text, style } of line) {
    if (isNarrow(text)) {
      for (let index = 0; index < text.length && x < end; index++) put(style, text.charAt(index));
      continue;
    }
    for (const grapheme of graphemes(text.slice(0, width * 16))) {
      const cells = graphemeWidth(grapheme);
      if (x + cells > end) break spans;
      for (let cell = 0; cell < cells; cell++) put(style, cell ? '' : grapheme);
    }
  }
  while (x < end) put(PLAIN, ' ');
}
