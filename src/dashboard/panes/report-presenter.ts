import type { ReportPage } from '../../../widgets/panes/report-pane.ts';
import { clip, muted } from '../../../widgets/text/line.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import { reportOutlineOf, type ReportOutline } from '../../report/outline.ts';
import { headingLine, headlineLines, nextLines, sectionRows } from '../../report/terminal.ts';
import type { PaneContext } from './context.ts';

function pageOf(outline: ReportOutline, width: number): ReportPage {
  const blocks = [
    { lines: [...headlineLines(outline, width), []] },
    ...outline.sections.flatMap((section) => [
      { lines: [headingLine(section)] },
      ...sectionRows(outline, section, width).map((lines, index) => ({ lines, stepId: section.rows[index]?.id })),
    ]),
  ];
  const { attach: _attach, ...next } = outline.next;
  const help = `Enter on a step shows its diff and checks${next.merge ? '; "/undo <id>" reverts it' : ''}.`;
  const commands = nextLines(Object.values(next), width).flatMap((line) => wrap(line, width));
  return { blocks, foot: [...commands, clip([muted(help)], width)] };
}

/** Feeds the report pane. The page is made again after an event, and once a second for its times. */
export class ReportPresenter {
  private made?: { key: string; page?: ReportPage };

  constructor(private readonly context: PaneContext) {}

  page(width: number): ReportPage | undefined {
    const { state } = this.context.view;
    const now = this.context.now();
    const key = [width, state.seq, Math.floor(now / 1000)].join();
    if (key !== this.made?.key) {
      const outline = reportOutlineOf(state, now);
      this.made = { key, page: outline && pageOf(outline, width) };
    }
    return this.made.page;
  }
}
