import { homedir } from 'node:os';
import { clip, plainText, span } from '../../widgets/text/line.ts';
import { textWidth } from '../../widgets/text/width.ts';
import type { SessionSummary } from '../session/summary.ts';
import { MARKS } from '../session/wording.ts';
import { formatAge } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const HEADINGS = ['ID', 'STATUS', 'UPDATED', 'PLAN', 'FOLDER', 'TITLE'];
const MAX_FOLDER_WIDTH = 32;
const MIN_TITLE_WIDTH = 20;

/** Shortened from the start, since the end of a path tells folders apart. */
export function shortFolder(cwd: string, longest = MAX_FOLDER_WIDTH): string {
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
  const room = Math.max(MIN_TITLE_WIDTH, columns - widths.reduce((sum, width) => sum + width));
  const lines = heads.map((head, index) => {
    const padded = head.map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width));
    return `${padded.join('')}${plainText(clip([span(oneLine(rows[index]?.at(-1) ?? ''))], room))}\n`;
  });
  return lines.join('');
}
