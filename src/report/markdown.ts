// The report of a run in Markdown, for an export or a pull request.
import { STEP_MARKS } from '../session/step-marks.ts';
import { plural } from '../text/format.ts';
import { escapeMarkdown, fenced } from '../text/markdown.ts';
import { sanitise } from '../text/sanitise.ts';
import { firstLineOf, inReadingOrder, type ReportOutline, type ReportSection } from './outline.ts';
import type { ReportRow } from './rows.ts';
import { STANDING_SYMBOLS } from './standing.ts';

const escape = (text: string): string => escapeMarkdown(text, Infinity);

function itemOf({ id, mark, title, note, keptAt, details, figures }: ReportRow): string {
  const facts = [title, note, keptAt, ...Object.values(figures)].filter(Boolean).map(escape);
  return [
    `- ${STEP_MARKS[mark].symbol} **${id}** ${facts.join(' · ')}`,
    ...details.map(({ label, text }) => `  - ${label}: ${escape(text)}`),
  ].join('\n');
}

/** Of the steps, it has the first `mostRows`, and counts the rest. */
function withRows(outline: ReportOutline, mostRows: number): string {
  let left = mostRows;
  const section = ({ title, rows }: ReportSection): string => {
    const items = rows.slice(0, left).map(itemOf);
    left -= items.length;
    const rest = items.length < rows.length ? [`- … and ${plural(rows.length - items.length, 'more step')}`] : [];
    return `### ${title}\n\n${[...items, ...rest].join('\n')}`;
  };
  const commands = Object.values(outline.next).map(({ command, about }) => `${command}  # ${about}`);
  const blocks = [
    `**${escape(firstLineOf(outline))}**`,
    // In italics, so that it can't begin a line, where GitLab would take "/merge" for a command.
    outline.ending && `*${escape(outline.ending)}*`,
    ...inReadingOrder(outline, section, (standing) =>
      standing.map(({ tone, text }) => `${STANDING_SYMBOLS[tone]} ${escape(text)}`).join('\n\n'),
    ),
    commands.length && fenced(sanitise(commands.join('\n')), 'sh'),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

/** Steps are left out from the end until it has no more than `mostLength` characters. */
export function reportMarkdown(outline: ReportOutline, mostLength = Infinity): string {
  let [fitting, tooMany] = [0, outline.sections.reduce((count, { rows }) => count + rows.length, 1)];
  for (let count = tooMany - 1; count > fitting; count = Math.floor((fitting + tooMany) / 2)) {
    if (withRows(outline, count).length <= mostLength) fitting = count;
    else tooMany = count;
  }
  return withRows(outline, fitting);
}
