import { oneLine } from '../src/text/sanitise.ts';
import { Panel, type BlessedScreen, type Element } from './element.ts';
import { offscreen } from './paint/offscreen.ts';
import { Painter } from './paint/painter.ts';
import { inAscii, type PaintOptions } from './paint/pen.ts';

/** All that is on the screen. */
export interface Scene {
  root: Element;
  windowTitle: string;
}

const panelsIn = (element: Element): Panel[] =>
  element instanceof Panel ? (element.isOnScreen ? [element] : []) : element.children.flatMap(panelsIn);

/** Has blessed render a scene's elements into its cells, and gives the bytes that show those cells. */
export class Display {
  private readonly surface = offscreen(1, 1);
  private readonly painter: Painter;
  private root?: Element;
  private windowTitle = '';

  constructor(private readonly options: PaintOptions) {
    this.painter = new Painter(options);
  }

  /** What the elements of its scenes are made on. */
  get screen(): BlessedScreen {
    return this.surface.screen;
  }

  /** The next scene is painted whole. */
  invalidate(): void {
    this.painter.invalidate();
    this.windowTitle = '';
  }

  show({ root, windowTitle }: Scene, columns: number, rows: number): string {
    const { screen } = this;
    if (root !== this.root) {
      this.root?.detach();
      (screen as unknown as Element).append((this.root = root));
    }
    if (screen.width !== columns || screen.height !== rows) this.surface.resize(columns, rows);
    const cells = this.surface.render();
    const panels = panelsIn(root);
    const regions = panels.flatMap(({ outerWidth, inner }) =>
      outerWidth === columns && inner.height > 2 ? [{ top: inner.y, height: inner.height }] : [],
    );
    return this.retitle(windowTitle) + this.painter.paint(cells, regions, panels.find(({ cursor }) => cursor)?.cursor);
  }

  private retitle(windowTitle: string): string {
    if (windowTitle === this.windowTitle) return '';
    this.windowTitle = windowTitle;
    const title = oneLine(windowTitle, 120);
    return `\x1b]2;${this.options.ascii ? inAscii(title) : title}\x07`;
  }
}
