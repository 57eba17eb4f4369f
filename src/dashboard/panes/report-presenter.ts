import type { ReportPage } from '../../../widgets/panes/report-pane.ts';
import { muted } from '../../../widgets/text/line.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import type { BranchFacts } from '../../protocol/branch-facts.ts';
import { inReadingOrder, reportOutlineOf, type ReportOutline } from '../../report/outline.ts';
import { headingLine, headlineLines, nextLines, sectionRows, standingLines } from '../../report/terminal.ts';
import type { PaneContext } from './context.ts';

function helpFor({ reply, land }: ReportOutline['next']): string {
  const parts = [
    reply ? 'Select a step with ↑↓, and type to reply to it.' : 'Enter on a step shows its diff and checks.',
    land && `^L lands: ${land.about}.`,
  ];
  return parts.filter(Boolean).join(' ');
}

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
    foot: [...commands, ...wrap([muted(helpFor(outline.next))], width)],
  };
}

/** Feeds the report pane. The page is made again after an event, and once a second for its times. */
export class ReportPresenter {
  private made?: { key: string; facts?: BranchFacts; outline?: ReportOutline; page?: ReportPage };

  constructor(private readonly context: PaneContext) {}

  /** The one that was last drawn. */
  get outline(): ReportOutline | undefined {
    return this.made?.outline;
  }

  page(width: number): ReportPage | undefined {
    const { view, facts } = this.context;
    const now = this.context.now();
    const key = [width, view.state.seq, Math.floor(now / 1000)].join();
    if (key !== this.made?.key || facts !== this.made.facts) {
      const outline = reportOutlineOf(view.state, { now, facts });
      this.made = { key, facts, outline, page: outline && pageOf(outline, width) };
    }
    return this.made.page;
  }
}
