import { homedir } from 'node:os';
import { clip, plainText, span } from '../../widgets/text/line.ts';
import { textWidth } from '../../widgets/text/width.ts';
import type { SessionSummary } from '../session/summary.ts';
import { MARKS, describeNeeds } from '../session/wording.ts';
import { formatAge, formatCost } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const HEADINGS = ['ID', 'STATUS', 'UPDATED', 'PLAN', 'COST', 'FOLDER', 'TITLE'];
const MAX_FOLDER_WIDTH = 32;
const MIN_TITLE_WIDTH = 20;

/** Shortened from the start, since the end of a path tells folders apart. */
export function shortFolder(cwd: string, longest = MAX_FOLDER_WIDTH): string {
  const home = homedir();
  const path = oneLine(`${cwd}/`.startsWith(`${home}/`) ? `~${cwd.slice(home.length)}` : cwd);
  return path.length > longest ? `…${path.slice(1 - longest).replace(/^[^/]+(?=\/)/, '')}` : path;
}

function cellsOf(session: SessionSummary, now: number): string[] {
  const { id, status, updatedAt, steps, needsYou, cost, cwd, title } = session;
  const age = `${formatAge(now - updatedAt)} ago`;
  const plan = [steps && `${steps.done}/${steps.total}`, describeNeeds(needsYou)].filter(Boolean).join(', ');
  return [
    id,
    `${MARKS[status]} ${status}`,
    age,
    plan,
    cost === undefined ? '' : formatCost(cost),
    shortFolder(cwd),
    title,
  ];
}

/** Titles are clipped to fit `columns`. Shell completion reads the ids from the first column. */
export function sessionTable(sessions: readonly SessionSummary[], now: number, columns = Infinity): string {
  const hasCosts = sessions.some(({ cost }) => cost !== undefined);
  const shown = (cells: string[]): string[] => cells.filter((_, column) => hasCosts || HEADINGS[column] !== 'COST');
  const rows = [HEADINGS, ...sessions.map((session) => cellsOf(session, now))].map(shown);
  const heads = rows.map((row) => row.slice(0, -1).map((text) => ({ text, width: textWidth(text) })));
  const widths = shown(HEADINGS)
    .slice(0, -1)
    .map((_, index) => Math.max(...heads.map((head) => head[index]?.width ?? 0)) + 2);
  const room = Math.max(MIN_TITLE_WIDTH, columns - widths.reduce((sum, width) => sum + width));
  const lines = heads.map((head, index) => {
    const padded = head.map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width));
    return `${padded.join('')}${plainText(clip([span(oneLine(rows[index]?.at(-1) ?? ''))], room))}\n`;
  });
  return lines.join('');
}
