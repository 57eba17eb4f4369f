import { clip, muted, plainText, type Line } from '../../../widgets/text/line.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import { headingLine, headlineLines, nextLines, sectionRows } from '../../report/terminal.ts';
import { reportOutlineOf } from '../../report/outline.ts';
import { IndexedPane, type ItemContent, type PaneContext } from '../panes/pane.ts';

/** With fewer rows than this, the steps get them all. */
const LEAST_ROWS_FOR_COMMANDS = 10;

interface Block {
  lines: Line[];
  stepId?: string;
}

/** The report of a run. Its steps scroll, and what to do next stays in sight below them. */
export class ReportPane extends IndexedPane {
  readonly name = 'Report';
  private blocks: Block[] = [];
  private commands: Line[] = [];
  private drawnFor = '';

  constructor(private readonly context: PaneContext) {
    super();
  }

  protected get count(): number {
    return this.blocks.length;
  }

  override render(width: number, height: number): { lines: Line[]; cursorRow: number } {
    this.layOut(width);
    const foot = this.commands.length && height >= LEAST_ROWS_FOR_COMMANDS ? [[], ...this.commands] : [];
    const { lines, cursorRow } = super.render(width, height - foot.length);
    return { lines: [...lines, ...foot], cursorRow };
  }

  /** So that the first arrow key selects the step that matters most. */
  override followed(): number | undefined {
    return this.resolve(
      Math.max(
        0,
        this.blocks.findIndex(({ stepId }) => stepId),
      ),
    );
  }

  rows(index: number): Line[] {
    return this.blocks[index]?.lines ?? [[]];
  }

  contentOf(index: number): ItemContent {
    return { text: this.rows(index).map(plainText).join('\n'), reportedStep: this.blocks[index]?.stepId };
  }

  private layOut(width: number): void {
    const { state } = this.context.view;
    const now = this.context.now();
    const key = [width, state.seq, Math.floor(now / 1000)].join();
    const outline = key === this.drawnFor ? undefined : reportOutlineOf(state, now);
    if (!outline) return;
    this.drawnFor = key;
    this.blocks = [
      { lines: [...headlineLines(outline, width), []] },
      ...outline.sections.flatMap((section) => [
        { lines: [headingLine(section)] },
        ...sectionRows(outline, section, width).map((lines, index) => ({ lines, stepId: section.rows[index]?.id })),
      ]),
    ];
    const { attach: _attach, ...next } = outline.next;
    const help = `Enter on a step shows its diff and checks${next.merge ? '; "/undo <id>" reverts it' : ''}.`;
    const commands = nextLines(Object.values(next), width).flatMap((line) => wrap(line, width));
    this.commands = [...commands, clip([muted(help)], width)];
  }
}
