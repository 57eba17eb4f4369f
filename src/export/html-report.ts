import { firstLineOf, inReadingOrder, type ReportOutline } from '../report/outline.ts';
import type { ReportRow } from '../report/rows.ts';
import { STANDING_SYMBOLS } from '../report/standing.ts';
import { STEP_MARKS, type StepMark } from '../session/step-marks.ts';
import { describeTimeline, type JobTimeline, type TimelineBar } from '../session/timeline.ts';
import { formatDuration } from '../text/format.ts';
import { markup, type Markup } from './markup.ts';

export function htmlStepMark(mark: StepMark): Markup {
  const { symbol, words } = STEP_MARKS[mark];
  return markup`<span class="mark wide ${mark}" role="img" aria-label="${words}" title="${words}">${symbol}</span>`;
}

const TONES = { good: 'completed', attention: 'warning', bad: 'failed', muted: 'todo' };

function reportRow(row: ReportRow, needsYou: boolean, node?: string): Markup {
  const { id, mark, title, note, keptAt, details, figures } = row;
  const name = node === undefined ? title : markup`<a href="#row-${node}">${title}</a>`;
  const verdict = markup`<span class="${mark === 'blocked' && needsYou ? 'warning' : mark}">${note}</span> <small>${keptAt}</small>`;
  const below = details.map(({ label, text }) => markup`<br><small>${label}: ${text}</small>`);
  const cells = needsYou
    ? markup`<td colspan="7">${name}<br>${verdict}${below}</td>`
    : markup`<td>${name}${below}</td><td>${verdict}</td>${Object.values(figures).map((figure) => markup`<td class="figure">${figure}</td>`)}`;
  return markup`<tr><td>${htmlStepMark(mark)}</td><td class="id">${id}</td>${cells}</tr>\n`;
}

/** `firstNodes` has the id of the first node of each step, which its title links to. */
export function htmlReport(outline: ReportOutline, firstNodes: ReadonlyMap<string, string>): Markup {
  const { ending, next } = outline;
  const tables = inReadingOrder(
    outline,
    ({ title, needsYou, rows }) =>
      markup`<tr><th colspan="9" class="${needsYou && 'warning'}">${title}</th></tr>${rows.map((row) => reportRow(row, needsYou, firstNodes.get(row.id)))}`,
    (standing) =>
      markup`<tr><td colspan="9" class="standing">${standing.map(({ tone, text }) => markup`<div class="${TONES[tone]}">${STANDING_SYMBOLS[tone]} ${text}</div>`)}</td></tr>`,
  );
  const commands = Object.values(next).map(
    ({ command, about }) => markup`${command}  <span class="hunk"># ${about}</span>\n`,
  );
  return markup`<section id="report"><header><h2>Report</h2></header><div class="content"><h3>${firstLineOf(outline)}</h3>${ending && markup`<p class="notice warning">${ending}</p>`}<table>${tables}</table>${commands.length > 0 && markup`<pre>${commands}</pre>`}</div></section>\n`;
}

export function htmlJobs(timeline: JobTimeline, firstNodes: ReadonlyMap<string, string>): Markup {
  const share = (ms: number): string => ((100 * ms) / timeline.ms).toFixed(2);
  const bar = ({ id, title, mark, from, to }: TimelineBar): Markup =>
    markup`<a class="bar ${mark}" href="#row-${firstNodes.get(id)}" title="${id} ${title} · ${STEP_MARKS[mark].words} · ${formatDuration(to - from)}" style="left:${share(from)}%;width:${share(to - from)}%">${STEP_MARKS[mark].symbol} ${id} ${title}</a>`;
  const lanes = timeline.lanes.map(
    (bars, index) => markup`<span>Job ${index + 1}</span><div class="lane">${bars.map(bar)}</div>\n`,
  );
  return markup`<section id="jobs"><header><h2>Jobs</h2><span>${describeTimeline(timeline)}</span></header><div class="content"><div class="timeline">${lanes}${htmlTicks(timeline.ms)}</div></div></section>\n`;
}

/** The axis under a timeline that is `ms` long. */
export function htmlTicks(ms: number): Markup {
  const ticks = [0, 1, 2, 3, 4].map((quarter) => markup`<span>${quarter && formatDuration((ms * quarter) / 4)}</span>`);
  return markup`<span></span><div class="ticks">${ticks}</div>`;
}
