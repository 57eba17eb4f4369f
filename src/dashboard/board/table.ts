import { gauge } from '../../../widgets/gauge.ts';
import { blank, fit, joinLines, muted, span, widthOf, type Line, type Span } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold, type Style } from '../../../widgets/text/style.ts';
import { textWidth } from '../../../widgets/text/width.ts';
import { shortFolder } from '../../plain/session-table.ts';
import { describeProofs } from '../../session/step-marks.ts';
import { isBusy } from '../../session/tree.ts';
import { describeNeeds } from '../../session/wording.ts';
import { formatAge, formatCost, listOf } from '../../text/format.ts';
import { STATUS_STYLES, statusMark } from '../marks.ts';
import type { InboxRow, InboxState } from './inbox.ts';

interface Column {
  heading: string;
  width: number;
  cell(session: InboxRow, width: number): Line;
}

const GAP = 2;

export const INBOX_STYLES: Record<InboxState, Style> = {
  waiting: STATUS_STYLES.waiting,
  working: THEME.active,
  'needs you': bold(THEME.attention),
  conflicts: THEME.bad,
  ready: THEME.good,
  other: THEME.muted,
  merged: THEME.muted,
  deleted: THEME.muted,
};
const BRANCH_MARKS: Partial<Record<InboxState, string>> = {
  'needs you': '!',
  conflicts: '✗',
  ready: '✓',
  merged: '✓',
  deleted: '○',
};

function markOf({ state, status }: InboxRow): Span {
  const mark = BRANCH_MARKS[state];
  return mark ? span(`${mark} `, INBOX_STYLES[state]) : statusMark(status);
}

/** What follows the word for a branch's state. */
function detailOf({ state, standing, steps, marks = {} }: InboxRow): string {
  if (state === 'conflicts') return listOf(standing?.conflicts ?? [], 2);
  if (state === 'ready') return describeProofs(marks);
  return steps && steps.done < steps.total && state === 'merged' ? `${steps.total - steps.done} not done` : '';
}

/** The branch follows if there is room for all of its name. */
function titleOf(row: InboxRow, mark: Line, width: number): Line {
  const title = [...mark, span(row.title, isBusy(row) ? bold() : PLAIN)];
  const whole = row.branch ? [...title, muted(`  ${row.branch}`)] : title;
  return widthOf(whole) <= width ? whole : title;
}

function progressOf({ steps }: InboxRow, width: number): Line {
  if (!steps?.total) return [];
  const count = ` ${steps.done}/${steps.total}`;
  return [...gauge(steps.done / steps.total, width - Math.max(6, count.length), THEME.good), muted(count)];
}

/** What needs a person comes first, so that it is never the part that is cut off. */
function nowOf(row: InboxRow): Line {
  const { state, status, activity, needsYou, marks = {} } = row;
  if (BRANCH_MARKS[state] && state !== 'needs you')
    return joinLines([[span(state, INBOX_STYLES[state])], detailOf(row) ? [muted(detailOf(row))] : []], muted(' · '));
  const now = span(
    activity ?? ((status === 'completed' && describeProofs(marks)) || status),
    status === 'completed' ? THEME.muted : STATUS_STYLES[status],
  );
  if (!needsYou || status === 'waiting') return [now];
  return [span(describeNeeds(needsYou), bold(THEME.attention)), ...(isBusy({ status }) ? [muted(' · '), now] : [])];
}

/** The plan and the cost get a column only if some session has one. A narrow inbox gives ids and costs up for titles. */
function columnsFor(sessions: readonly InboxRow[], width: number): Column[] {
  const isWide = width >= 100;
  const isTight = !isWide && sessions.some(({ branch }) => branch);
  const [id, age] = [isWide ? 12 : isTight ? 0 : 6, 4];
  const plan = sessions.some(({ steps }) => steps?.total) ? (isWide ? 16 : 11) : 0;
  const cost = !isTight && sessions.some((session) => session.cost !== undefined) ? 6 : 0;
  const rest = Math.max(
    12,
    [id, age, plan, cost].reduce((left, taken) => left - (taken && taken + GAP), width - 2 * GAP),
  );
  const longestFolder = [...new Set(sessions.map(({ cwd }) => cwd))].reduce(
    (most, cwd) => Math.max(most, textWidth(shortFolder(cwd))),
    6,
  );
  const [folder, now] = [Math.min(longestFolder, Math.floor(rest * 0.24)), Math.floor(rest * 0.34)];
  const columns: Column[] = [
    { heading: '  ID', width: id, cell: (session) => [markOf(session), muted(session.id.slice(0, id - 2))] },
    {
      heading: id ? 'TITLE' : '  TITLE',
      width: rest - folder - now,
      cell: (session, room) => titleOf(session, id ? [] : [markOf(session)], room),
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
  sessions: readonly InboxRow[],
  width: number,
): { head: Line; row: (session: InboxRow) => Line } {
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
