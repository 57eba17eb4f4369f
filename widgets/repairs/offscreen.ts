import blessed, { type Widgets } from 'blessed';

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
    // What a tag stands for. A chart's tags only colour its title.
    _attr: () => '',
  };
  Object.assign(blessed.screen, { _bound: true });
  const screen = blessed.screen({ program } as unknown as Widgets.IScreenOptions);
  // Its list of screens would keep each one for ever, and make boxes ask which they belong to.
  Object.assign(blessed.screen, { instances: [], total: 1, global: screen });
  Object.assign(screen, { draw: nothing });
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
