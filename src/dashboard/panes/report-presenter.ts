import type { ReportPage } from '../../../widgets/panes/report-pane.ts';
import { clip, muted } from '../../../widgets/text/line.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import { inReadingOrder, reportOutlineOf, type ReportOutline } from '../../report/outline.ts';
import { headingLine, headlineLines, nextLines, sectionRows, standingLines } from '../../report/terminal.ts';
import type { PaneContext } from './context.ts';

function pageOf(outline: ReportOutline, width: number): ReportPage {
  const parts = inReadingOrder<ReportPage['blocks']>(
    outline,
    (section) => [
      { lines: [headingLine(section)] },
      ...sectionRows(outline, section, width).map((lines, index) => ({ lines, stepId: section.rows[index]?.id })),
    ],
    (standing) => [{ lines: standingLines(standing, width) }],
  );
  const { again, restore } = outline.next;
  const commands = nextLines([again ?? [], restore ?? []].flat(), width).flatMap((line) => wrap(line, width));
  return {
    blocks: [{ lines: [...headlineLines(outline, width), []] }, ...parts.flat()],
    foot: [...commands, clip([muted('Enter on a step shows its diff and checks.')], width)],
  };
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
      const outline = reportOutlineOf(state, { now });
      this.made = { key, page: outline && pageOf(outline, width) };
    }
    return this.made.page;
  }
}
