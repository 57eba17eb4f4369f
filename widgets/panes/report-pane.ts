import type { BlessedScreen } from '../element.ts';
import { plainText, type Line } from '../text/line.ts';
import { IndexedPane } from './list-pane.ts';

export interface ReportPage {
  /** A heading, or one step. */
  blocks: { lines: Line[]; stepId?: string }[];
  /** What to do next. */
  foot: Line[];
}

interface BlockFacts {
  text: string;
  reportedStep?: string;
}

/** With fewer rows than this, the steps get them all. */
const LEAST_ROWS_FOR_FOOT = 10;

/** The report of a run. Its steps scroll, and what to do next stays in sight below them. */
export class ReportPane extends IndexedPane<BlockFacts> {
  readonly name = 'Report';
  private page: ReportPage = { blocks: [], foot: [] };

  constructor(
    screen: BlessedScreen,
    private readonly source: { page(width: number): ReportPage | undefined },
  ) {
    super(screen);
  }

  protected get count(): number {
    return this.page.blocks.length;
  }

  override render(): void {
    if (!this.layOut()) return;
    const { width, height } = this.inner;
    this.turnTo(this.source.page(width) ?? this.page);
    const foot = this.page.foot.length && height >= LEAST_ROWS_FOR_FOOT ? [[], ...this.page.foot] : [];
    this.writeList([...this.visibleLines(height - foot.length), ...foot]);
  }

  /** So that the first arrow key selects the step that matters most. */
  override followed(): number | undefined {
    const firstStep = this.page.blocks.findIndex(({ stepId }) => stepId);
    return this.resolve(Math.max(0, firstStep));
  }

  /** From step to step. Past the first or the last, and in one that is too long for the pane, it goes by lines. */
  override moveOne(direction: 1 | -1): void {
    const { viewport, page } = this;
    const { item = -1, line = 0 } = viewport.cursor ?? {};
    const { length } = this.rows(item);
    const isInLongOne = length > viewport.height && line + direction >= 0 && line + direction < length;
    let next = item + direction;
    while (page.blocks[next] && !page.blocks[next]?.stepId) next += direction;
    if (!viewport.cursor || isInLongOne || !page.blocks[next]) return viewport.move(direction);
    viewport.select(next, 0, direction);
    viewport.showWholeItem();
  }

  rows(index: number): Line[] {
    return this.page.blocks[index]?.lines ?? [[]];
  }

  /** The cursor stays with its step when the rows move, so that a reply reaches no other. */
  private turnTo(page: ReportPage): void {
    const at = this.viewport.cursor?.item ?? -1;
    const id = this.page.blocks[at]?.stepId;
    this.page = page;
    if (page.blocks[at]?.stepId === id) return;
    const index = id === undefined ? -1 : page.blocks.findIndex(({ stepId }) => stepId === id);
    if (index < 0) this.viewport.follow();
    else this.viewport.select(index);
  }

  protected factsOf(index: number): BlockFacts {
    return { text: this.rows(index).map(plainText).join('\n'), reportedStep: this.page.blocks[index]?.stepId };
  }
}
