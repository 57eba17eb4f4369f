// The report of a run, laid out for a terminal.
import { Pen } from '../../widgets/paint/pen.ts';
import { blank, clip, fit, joinLines, muted, plainText, span, widthOf, type Line } from '../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../widgets/text/style.ts';
import { textWidth } from '../../widgets/text/width.ts';
import { indent, paragraphs, wrap } from '../../widgets/text/wrap.ts';
import type { NextCommand, ReportOutline, ReportRow, ReportSection } from './outline.ts';
import { STEP_MARKS } from '../session/step-marks.ts';
import { markSpan, noteStyle } from './mark-styles.ts';

const GAP = 2;
const LEAST_TITLE_WIDTH = 26;
const MOST_NOTE_LINES = 2;
/** For a pipe or a file, which has no width of its own. */
const PIPED_WIDTH = 120;
/** The shell's prompt, before and after. */
const PROMPT_ROWS = 2;

type Figure = keyof ReportRow['figures'];
const FIGURES: Figure[] = ['lines', 'files', 'time', 'cost', 'commit'];
const FIRST_DROPPED: Figure[] = ['files', 'commit', 'time', 'cost', 'lines'];

const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, textWidth(text)), 0);

export function headlineLines({ headline, ending }: ReportOutline, width: number): Line[] {
  const { plan, progress, proofs, needsYou, status, time, cost } = headline;
  const parts = [
    span(plan, bold()),
    span(progress, bold(needsYou || status ? PLAIN : THEME.good)),
    span(proofs),
    span(needsYou, bold(THEME.attention)),
    span(status, THEME.attention),
    muted(time),
    muted(cost),
  ];
  const line = joinLines(
    parts.map((part) => (part.text ? [part] : [])),
    muted(' · '),
  );
  return [
    ...wrap(line, width),
    ...(ending ? paragraphs(ending, width, THEME.attention).slice(0, MOST_NOTE_LINES) : []),
  ];
}

export function headingLine({ title, needsYou }: ReportSection): Line {
  return [span(title, bold(needsYou ? THEME.attention : PLAIN))];
}

function startOf({ mark, id }: ReportRow, idWidth: number): Line {
  return [blank(1), markSpan(mark), span(`${id.padEnd(idWidth)} `, THEME.accent)];
}

/** What went wrong is never cut to make room: it goes under the title if it doesn't fit beside it. */
function troubleRows(rows: ReportRow[], idWidth: number, width: number): Line[][] {
  const titleWidth = Math.min(widest(rows.map(({ title }) => title)), Math.floor(width * 0.4));
  return rows.map((row) => {
    const start = startOf(row, idWidth);
    const room = Math.max(10, width - widthOf(start));
    const [title, note] = [[span(row.title)], [span(row.note, noteStyle(row.mark))]];
    const kept = row.keptAt ? [blank(GAP), muted(row.keptAt)] : [];
    const whole = [...fit(title, Math.max(titleWidth, widthOf(title))), blank(GAP), ...note, ...kept];
    if (widthOf(whole) <= room) return [[...start, ...whole]];
    const lines = wrap(note, room);
    const below = lines.length > MOST_NOTE_LINES ? [lines[0] ?? [], clip(lines.slice(1).flat(), room)] : lines;
    return indent([[...clip(title, Math.max(10, room - widthOf(kept))), ...kept], ...below], start);
  });
}

function figureSpans(name: Figure, text: string, width: number): Line {
  if (name !== 'lines') return [muted(text.padStart(width))];
  return fit(
    text.split(/(?=−)/).map((part) => span(part, part.startsWith('+') ? THEME.good : THEME.bad)),
    width,
  );
}

/** A line each, in columns. The least useful figures go first when the titles would get too little room. */
function tableRows(rows: ReportRow[], idWidth: number, width: number): Line[][] {
  const noteOf = ({ note, keptAt }: ReportRow): string => [note, keptAt].filter(Boolean).join(', ');
  const noteWidth = Math.min(widest(rows.map(noteOf)), Math.floor(width / 2));
  const widths = new Map(FIGURES.map((name) => [name, widest(rows.map(({ figures }) => figures[name]))]));
  const longestTitle = widest(rows.map(({ title }) => title));
  const room = (): number =>
    [noteWidth, ...widths.values()].reduce((left, cells) => left - (cells && cells + GAP), width - idWidth - 5);
  for (const name of FIRST_DROPPED) if (room() < Math.min(longestTitle, LEAST_TITLE_WIDTH)) widths.delete(name);
  const titleWidth = Math.max(8, Math.min(longestTitle, room()));
  return rows.map((row) => {
    const note = fit([span(noteOf(row), row.mark === 'turned' ? THEME.good : THEME.muted)], noteWidth);
    const figures = [...widths].map(([name, cells]) => (cells ? figureSpans(name, row.figures[name], cells) : []));
    const cells = joinLines([fit([span(row.title)], titleWidth), note, ...figures], blank(GAP));
    return [clip([...startOf(row, idWidth), ...cells], width)];
  });
}

/** The lines of each row of a section. Ids line up across the whole outline. */
export function sectionRows({ sections }: ReportOutline, { rows, needsYou }: ReportSection, width: number): Line[][] {
  const idWidth = widest(sections.flatMap((section) => section.rows.map(({ id }) => id)));
  return (needsYou ? troubleRows : tableRows)(rows, idWidth, width).map((lines, index) => {
    const leftOut = rows[index]?.leftOut;
    const margin = idWidth + 5;
    return leftOut
      ? [...lines, ...indent(wrap([muted(leftOut)], Math.max(10, width - margin)), [blank(margin)])]
      : lines;
  });
}

/** What follows a command is a comment, so that a whole line can be pasted. */
export function nextLines(commands: NextCommand[], width: number): Line[] {
  const fitting = commands.filter(({ command, about }) => textWidth(`${command}  # ${about}`) <= width);
  const column = widest(fitting.map(({ command }) => command));
  return commands.map((next) => {
    const { command, about } = next;
    const gap = Math.min(column, width - about.length - 4) - textWidth(command);
    return [span(command, THEME.active), ...(fitting.includes(next) ? [blank(gap), muted(`  # ${about}`)] : [])];
  });
}

/** Stands for the rows that there is no room for. */
function restLine(rows: ReportRow[], hint: string, width: number): Line {
  const counts = new Map<string, number>();
  for (const { mark, count = 1 } of rows)
    counts.set(STEP_MARKS[mark].words, (counts.get(STEP_MARKS[mark].words) ?? 0) + count);
  const kinds = [...counts].map(([words, count]) => `${count} more ${words}`).join(', ');
  return clip([muted(` … ${kinds}${hint && ` (${hint})`}`)], width);
}

/** At most `height` lines, though never less than a heading and a line for each section. */
export function sectionLines(outline: ReportOutline, width: number, height: number, hint: string): Line[] {
  let spare = height - 2 * outline.sections.length;
  return outline.sections.flatMap((section, index) => {
    const rows = sectionRows(outline, section, width);
    let shown = rows.flat();
    if (shown.length > spare + 1) {
      let used = 0;
      const count = rows.findIndex(({ length }) => (used += length) > spare);
      const isLast = index === outline.sections.length - 1;
      shown = [...rows.slice(0, count).flat(), restLine(section.rows.slice(count), isLast ? hint : '', width)];
    }
    spare -= shown.length - 1;
    return [headingLine(section), ...shown];
  });
}

type Output = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'rows'>;

/** A terminal gets one screen in colour, since the top would scroll away. A pipe gets every step. */
export function reportText(
  outline: ReportOutline,
  { isTTY, columns, rows }: Output,
  screenRows = isTTY && rows,
): string {
  const width = ((isTTY && columns) || PIPED_WIDTH) - 2;
  const head = [...headlineLines(outline, width), []];
  const commands = nextLines(Object.values(outline.next), width);
  const foot = commands.length ? [[], ...commands] : [];
  const height = (screenRows || Infinity) - PROMPT_ROWS - head.length - foot.length;
  const lines = [...head, ...sectionLines(outline, width, height, '"| less" lists all'), ...foot];
  const pen = new Pen({ colour: !process.env.NO_COLOR, ascii: false });
  const painted = (line: Line): string => {
    for (const { text, style } of line) pen.put(text, style, 0);
    pen.use(PLAIN);
    return pen.take();
  };
  const draw = isTTY && process.env.TERM !== 'dumb' ? painted : plainText;
  return lines.map((line) => `${` ${draw(line)}`.trimEnd()}\n`).join('');
}
