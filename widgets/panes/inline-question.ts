import { Panel } from '../element.ts';
import type { Line } from '../text/line.ts';
import type { QuestionView } from './question-view.ts';

/** The open question, at the end of the command log and above the input. It stays there when a pane is zoomed. */
export class InlineQuestion extends Panel {
  private view?: QuestionView;
  private inSight: Line[] = [];

  /** Takes the rows that the question needs, up to `height`, above `bottom`. Gives the `bottom` of what stands on it. */
  stackOn(bottom: number, view: QuestionView | undefined, width: number, height: number): number {
    this.view = view;
    this.inSight = view?.lines(width, Math.max(0, height)) ?? [];
    this.place({ bottom, height: this.inSight.length });
    return bottom + this.inSight.length;
  }

  scrollBy(lines: number): void {
    this.view?.scroll(lines);
  }

  override render(): void {
    if (this.layOut()) this.write({ lines: this.inSight });
  }
}
