import { Panel } from '../element.ts';
import type { Point } from '../paint/painter.ts';
import { colouredLines } from '../text/ansi.ts';
import { clip, span, type Line } from '../text/line.ts';
import { THEME, bold } from '../text/style.ts';
import { wrapExactly } from '../text/wrap.ts';

export interface ProgramScreen {
  name: string;
  note: Line;
  /** With its colours. It wraps where the program's terminal did, which may be at another width than the pane's. */
  text: string;
  columns: number;
  cursor?: Point;
}

/** What a program has drawn on a terminal of its own. */
export class TerminalPane extends Panel {
  override isFocused = true;
  program?: ProgramScreen;

  override render(): void {
    if (!this.program || !this.layOut()) return;
    const { name, note, text, columns, cursor } = this.program;
    const { width, height } = this.inner;
    this.write({
      title: clip([span(name, bold(THEME.accent))], Math.floor(this.outerWidth / 2)),
      aside: note,
      lines: colouredLines(text).flatMap((line) => wrapExactly(line, columns)),
      cursor: cursor && { x: Math.min(cursor.x, width - 1), y: Math.min(cursor.y, height - 1) },
    });
  }
}
