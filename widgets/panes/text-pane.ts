import type { BlessedScreen } from '../element.ts';
import { plainText, type Line } from '../text/line.ts';
import { IndexedPane, type ItemFacts } from './list-pane.ts';

export interface TextSource {
  name: string;
  lines(width: number, height: number): Line[];
  /** Changes when the lines must be made again. */
  revision?(): unknown;
}

/** Lines to read from the top: the help, a diff, the statistics. */
export class TextPane extends IndexedPane {
  readonly name: string;
  private lines: Line[] = [];
  private madeFor = '';

  constructor(
    screen: BlessedScreen,
    private readonly source: TextSource,
  ) {
    super(screen);
    this.name = source.name;
  }

  protected get count(): number {
    return this.lines.length;
  }

  override render(): void {
    if (!this.layOut()) return;
    const { width, height } = this.inner;
    const key = JSON.stringify([width, height, this.source.revision?.()]);
    if (height && key !== this.madeFor) this.lines = this.source.lines(width, height);
    this.madeFor = key;
    this.writeList(this.visibleLines());
  }

  override followed(): number | undefined {
    return this.resolve(0);
  }

  rows(index: number): Line[] {
    return [this.lines[index] ?? []];
  }

  protected factsOf(index: number): ItemFacts {
    return { text: plainText(this.lines[index] ?? []) };
  }
}
