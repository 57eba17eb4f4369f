import { homedir } from 'node:os';
import { clip, span, textOf } from '../../widgets/text/line.ts';
import { textWidth } from '../../widgets/text/width.ts';
import type { SessionSummary } from '../session/summary.ts';
import { MARKS } from '../session/wording.ts';
import { formatAge } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const HEADINGS = ['ID', 'STATUS', 'UPDATED', 'PLAN', 'FOLDER', 'TITLE'];
const LONGEST_FOLDER = 32;
const SHORTEST_TITLE = 20;

/** Its end tells folders apart, so that is what stays. */
export function shortFolder(cwd: string, longest = LONGEST_FOLDER): string {
  const home = homedir();
  const path = oneLine(`${cwd}/`.startsWith(`${home}/`) ? `~${cwd.slice(home.length)}` : cwd);
  return path.length > longest ? `…${path.slice(1 - longest).replace(/^[^/]+(?=\/)/, '')}` : path;
}

function cellsOf({ id, status, updatedAt, steps, cwd, title }: SessionSummary, now: number): string[] {
  const age = `${formatAge(now - updatedAt)} ago`;
  return [id, `${MARKS[status]} ${status}`, age, steps ? `${steps.done}/${steps.total}` : '', shortFolder(cwd), title];
}

/** Titles are clipped to fit `columns`. Shell completion reads the ids from the first column. */
export function sessionTable(sessions: readonly SessionSummary[], now: number, columns = Infinity): string {
  const rows = [HEADINGS, ...sessions.map((session) => cellsOf(session, now))];
  const heads = rows.map((row) => row.slice(0, -1).map((text) => ({ text, width: textWidth(text) })));
  const widths = HEADINGS.slice(0, -1).map((_, index) => Math.max(...heads.map((head) => head[index]?.width ?? 0)) + 2);
  const room = Math.max(SHORTEST_TITLE, columns - widths.reduce((sum, width) => sum + width));
  const lines = heads.map((head, index) => {
    const padded = head.map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width));
    return `${padded.join('')}${textOf(clip([span(oneLine(rows[index]?.at(-1) ?? ''))], room))}\n`;
  });
  return lines.join('');
}
