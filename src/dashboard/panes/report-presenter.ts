import type { ReportPage } from '../../../widgets/panes/report-pane.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import type { BranchFacts } from '../../protocol/branch-facts.ts';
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
  // A reply and an acceptance are made on the step's own row, and the footer has their keys.
  const { again, restore, land } = outline.next;
  const commands = [again, restore, land && { ...land, command: 'Ctrl+L lands' }].flatMap((next) => next ?? []);
  return {
    blocks: [{ lines: [...headlineLines(outline, width), []] }, ...parts.flat()],
    foot: nextLines(commands, width).flatMap((line) => wrap(line, width)),
  };
}

/** Feeds the report pane. The page is made again after an event, and once a second for its times. */
export class ReportPresenter {
  private made?: { key: string; facts?: BranchFacts; outline?: ReportOutline };
  private laidOut?: { outline: ReportOutline; width: number; page: ReportPage };

  constructor(private readonly context: PaneContext) {}

  get outline(): ReportOutline | undefined {
    const { view, facts } = this.context;
    const now = this.context.now();
    const key = `${view.state.seq} ${Math.floor(now / 1000)}`;
    if (key !== this.made?.key || facts !== this.made.facts)
      this.made = { key, facts, outline: reportOutlineOf(view.state, { now, facts }) };
    return this.made.outline;
  }

  page(width: number): ReportPage | undefined {
    const { outline, laidOut } = this;
    if (outline !== laidOut?.outline || width !== laidOut?.width)
      this.laidOut = outline && { outline, width, page: pageOf(outline, width) };
    return this.laidOut?.page;
  }
}
