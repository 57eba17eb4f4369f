import { textOf, type Line } from '../../../widgets/text/line.ts';
import { IndexedPane, type Subject } from './pane.ts';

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

  subjectOf(index: number): Subject {
    return { text: textOf(this.lines[index] ?? []) };
  }
}
