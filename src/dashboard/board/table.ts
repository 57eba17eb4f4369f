import { gauge } from '../../../widgets/gauge.ts';
import { blank, fit, joinLines, muted, span, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../../widgets/text/style.ts';
import { shortFolder } from '../../plain/session-table.ts';
import type { SessionSummary } from '../../session/summary.ts';
import { describeProofs } from '../../session/step-marks.ts';
import { isBusy } from '../../session/tree.ts';
import { describeNeeds } from '../../session/wording.ts';
import { formatAge, formatCost } from '../../text/format.ts';
import { STATUS_STYLES, statusMark } from '../marks.ts';

interface Column {
  heading: string;
  width: number;
  cell(session: SessionSummary, width: number): Line;
}

const GAP = 2;

function progressOf({ steps }: SessionSummary, width: number): Line {
  if (!steps?.total) return [];
  const count = ` ${steps.done}/${steps.total}`;
  return [...gauge(steps.done / steps.total, width - Math.max(6, count.length), THEME.good), muted(count)];
}

/** What needs a person comes first, so that it is never the part that is cut off. */
function nowOf({ status, activity, needsYou, marks = {} }: SessionSummary): Line {
  const now = span(
    activity ?? ((status === 'completed' && describeProofs(marks)) || status),
    status === 'completed' ? THEME.muted : STATUS_STYLES[status],
  );
  if (!needsYou || status === 'waiting') return [now];
  return [span(describeNeeds(needsYou), bold(THEME.attention)), ...(isBusy({ status }) ? [muted(' · '), now] : [])];
}

/** The plan and the cost get a column only if some session has one. */
function columnsFor(sessions: readonly SessionSummary[], width: number): Column[] {
  const isWide = width >= 100;
  const [id, age] = [isWide ? 12 : 6, 4];
  const plan = sessions.some(({ steps }) => steps?.total) ? (isWide ? 16 : 11) : 0;
  const cost = sessions.some((session) => session.cost !== undefined) ? 6 : 0;
  const rest = Math.max(
    12,
    [id, age, plan, cost].reduce((left, taken) => left - (taken && taken + GAP), width - 2 * GAP),
  );
  const [folder, now] = [Math.floor(rest * 0.24), Math.floor(rest * 0.34)];
  const columns: Column[] = [
    { heading: '  ID', width: id, cell: (session) => [statusMark(session.status), muted(session.id.slice(0, id - 2))] },
    {
      heading: 'TITLE',
      width: rest - folder - now,
      cell: (session) => [span(session.title, isBusy(session) ? bold() : PLAIN)],
    },
    { heading: 'FOLDER', width: folder, cell: ({ cwd }) => [muted(shortFolder(cwd, folder))] },
    { heading: 'PLAN', width: plan, cell: progressOf },
    {
      heading: '  COST',
      width: cost,
      cell: (session) => (session.cost === undefined ? [] : [muted(formatCost(session.cost).padStart(cost))]),
    },
    { heading: 'NOW', width: now, cell: nowOf },
    { heading: ' AGE', width: age, cell: ({ updatedAt }) => [muted(formatAge(Date.now() - updatedAt).padStart(age))] },
  ];
  return columns.filter((column) => column.width);
}

/** The headings, and a way to draw any of `sessions` under them. */
export function boardTable(
  sessions: readonly SessionSummary[],
  width: number,
): { head: Line; row: (session: SessionSummary) => Line } {
  const columns = columnsFor(sessions, width);
  const line = (cell: (column: Column) => Line): Line =>
    joinLines(
      columns.map((column) => fit(cell(column), column.width)),
      blank(GAP),
    );
  return {
    head: line(({ heading }) => [muted(heading)]),
    row: (session) => line((column) => column.cell(session, column.width)),
  };
}
