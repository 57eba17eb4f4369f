// The report of a run, laid out for a terminal.
import { Pen } from '../../widgets/paint/pen.ts';
import {
  blank,
  clip,
  fit,
  joinLines,
  muted,
  plainText,
  span,
  widthOf,
  type Line,
  type Span,
} from '../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../widgets/text/style.ts';
import { textWidth } from '../../widgets/text/width.ts';
import { indent, paragraphs, wrap } from '../../widgets/text/wrap.ts';
import { STEP_MARKS } from '../session/step-marks.ts';
import { markSpan, noteStyle } from './mark-styles.ts';
import type { NextCommand } from './next.ts';
import { inReadingOrder, type ReportOutline, type ReportSection } from './outline.ts';
import { detailText, type ReportRow } from './rows.ts';
import { STANDING_SYMBOLS, type Standing } from './standing.ts';

const GAP = 2;
/** A longer title is cut, and takes no more room from the figures. */
const MOST_TITLE_WIDTH = 72;
const WIDE = 100;
/** For a pipe or a file, which has no width of its own. */
const PIPED_WIDTH = 120;
/** The shell's prompt, before and after. */
const PROMPT_ROWS = 2;

type Figure = keyof ReportRow['figures'];
const FIGURES: Figure[] = ['lines', 'files', 'time', 'cost', 'commit'];
const FIRST_DROPPED: Figure[] = ['files', 'cost', 'time', 'commit', 'lines'];

const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, textWidth(text)), 0);

export function headlineLines({ headline, ending }: ReportOutline, width: number): Line[] {
  const { plan, progress, proofs, needsYou, status, time, cost } = headline;
  const parts = [
    span(plan, bold()),
    span(progress, bold(needsYou || status ? PLAIN : THEME.good)),
    span(proofs),
    span(needsYou, bold(THEME.attention)),
    span(status, THEME.attention),
  ];
  const joined = (spans: Span[]): Line =>
    joinLines(
      spans.map((part) => (part.text ? [part] : [])),
      muted(' · '),
    );
  const [brief, whole] = [joined(parts), joined([...parts, muted(time), muted(cost)])];
  // The time alone is not worth another line.
  const line = !cost && wrap(whole, width).length > wrap(brief, width).length ? brief : whole;
  return [...wrap(line, width), ...(ending ? paragraphs(ending, width, THEME.attention) : [])];
}

export function headingLine({ title, needsYou }: ReportSection): Line {
  return [span(title, bold(needsYou ? THEME.attention : PLAIN))];
}

function startOf({ mark, id }: ReportRow, idWidth: number): Line {
  return [blank(1), markSpan(mark), span(`${id.padEnd(idWidth)} `, THEME.accent)];
}

export function standingLines(standing: Standing[], width: number): Line[] {
  const lines = standing.flatMap(({ tone, text }) =>
    indent(wrap([span(text, tone === 'good' ? PLAIN : THEME[tone])], Math.max(10, width - 4)), [
      span(` ${STANDING_SYMBOLS[tone]}  `, THEME[tone]),
    ]),
  );
  return lines.length ? [[span('As a whole', bold(PLAIN))], ...lines] : [];
}

/** Nothing is cut to make room: what went wrong goes under the title if it doesn't fit beside it. */
function troubleRows(rows: ReportRow[], idWidth: number, width: number): Line[][] {
  const titleWidth = Math.min(widest(rows.map(({ title }) => title)), Math.floor(width * 0.4));
  return rows.map((row) => {
    const start = startOf(row, idWidth);
    const room = Math.max(10, width - widthOf(start));
    const [title, note] = [
      [span(row.title)],
      [span(row.note, row.mark === 'blocked' ? THEME.attention : noteStyle(row.mark))],
    ];
    const where = row.keptAt || (width >= WIDE ? row.figures.commit : '');
    const kept = where ? [blank(GAP), muted(where)] : [];
    const whole = [...fit(title, Math.max(titleWidth, widthOf(title))), blank(GAP), ...note, ...kept];
    if (widthOf(whole) <= room) return [[...start, ...whole]];
    return indent([...wrap([...title, ...kept], room), ...wrap(note, room)], start);
  });
}

function figureSpans(name: Figure, text: string, width: number): Line {
  if (name !== 'lines') return [muted(text.padStart(width))];
  return fit(
    text.split(/(?=−)/).map((part) => span(part, part.startsWith('+') ? THEME.good : THEME.bad)),
    width,
  );
}

/** A line each, in columns. The titles come first: a note is made brief for them, and then the figures go. */
function tableRows(rows: ReportRow[], idWidth: number, width: number): Line[][] {
  const notesBy = (name: 'note' | 'briefNote'): string[] =>
    rows.map((row) => [row[name], row.keptAt].filter(Boolean).join(', '));
  const widths = new Map(FIGURES.map((name) => [name, widest(rows.map(({ figures }) => figures[name]))]));
  const longestTitle = widest(rows.map(({ title }) => title));
  const wanted = Math.min(longestTitle, MOST_TITLE_WIDTH);
  const roomBeside = (noteWidth: number): number =>
    [noteWidth, ...widths.values()].reduce((left, cells) => left - (cells && cells + GAP), width - idWidth - 5);
  const isBrief = roomBeside(widest(notesBy('note'))) < wanted;
  const notes = notesBy(isBrief ? 'briefNote' : 'note');
  const noteWidth = isBrief ? Math.min(widest(notes), Math.floor(width / 2)) : widest(notes);
  for (const name of FIRST_DROPPED) if (roomBeside(noteWidth) < wanted) widths.delete(name);
  const titleWidth = Math.max(8, Math.min(longestTitle, roomBeside(noteWidth)));
  return rows.map((row, index) => {
    const note = fit([span(notes[index] ?? '', row.mark === 'turned' ? THEME.good : THEME.muted)], noteWidth);
    const figures = [...widths].map(([name, cells]) => (cells ? figureSpans(name, row.figures[name], cells) : []));
    const cells = joinLines([fit([span(row.title)], titleWidth), note, ...figures], blank(GAP));
    return [clip([...startOf(row, idWidth), ...cells], width)];
  });
}

export function detailLines({ details }: ReportRow, width: number): Line[] {
  return details.flatMap((detail) => wrap([muted(detailText(detail))], Math.max(10, width)));
}

/** The lines of each row of a section. Ids line up across the whole outline. */
export function sectionRows({ sections }: ReportOutline, { rows, needsYou }: ReportSection, width: number): Line[][] {
  const idWidth = widest(sections.flatMap((section) => section.rows.map(({ id }) => id)));
  const margin = idWidth + 5;
  const heads = (needsYou ? troubleRows : tableRows)(rows, idWidth, width);
  return rows.map((row, index) => [
    ...(heads[index] ?? []),
    ...indent(detailLines(row, width - margin), [blank(margin)]),
  ]);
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

/** The steps that need nobody give way until it has `height` lines, though each section keeps two. */
export function sectionLines(outline: ReportOutline, width: number, height: number, hint: string): Line[] {
  const standing = standingLines(outline.standing, width);
  let spare = height - 2 * outline.sections.length - standing.length;
  const linesOf = (section: ReportSection): Line[] => {
    const rows = sectionRows(outline, section, width);
    let shown = rows.flat();
    if (!section.needsYou && shown.length > Math.max(0, spare) + 1) {
      let used = 0;
      const count = rows.findIndex(({ length }) => (used += length) > spare);
      shown = [...rows.slice(0, count).flat(), restLine(section.rows.slice(count), hint, width)];
    }
    spare -= shown.length - 1;
    return [headingLine(section), ...shown];
  };
  return inReadingOrder(outline, linesOf, () => standing).flat();
}

type Output = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'rows'>;

/** A terminal gets one screen in colour, since the top would scroll away, unless more needs a person. A pipe gets every step. */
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
