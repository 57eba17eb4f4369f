import { highlight } from './highlight.ts';
import { muted, span, type Line } from './line.ts';
import { THEME, bold, verbatim } from './style.ts';
import { indent, wrap } from './wrap.ts';

const NUMBERED = /^\s*(\d+)\t(.*)$/;
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Lines that each begin with their number and a tab, as a file is read. Any other line is a remark. */
export function numberedCode(text: string, ending: string, width: number): Line[] {
  const rows = text.split('\n').map((row) => ({ row, match: NUMBERED.exec(row) }));
  const code = highlight(rows.map(({ match }) => match?.[2] ?? '').join('\n'), ending);
  const digits = rows.reduce((most, { match }) => Math.max(most, match?.[1]?.length ?? 0), 0);
  return rows.flatMap(({ row, match }, index) =>
    match
      ? indent(wrap(code[index] ?? [], width - digits - 1), [muted(`${match[1]?.padStart(digits)} `)])
      : wrap([muted(row)], width),
  );
}

/** A unified diff, with each line's number. Lines wrap, since a change that is being approved must be seen whole. */
export function diffLines(diff: string, width: number): Line[] {
  const rows = diff.replace(/\n$/, '').split('\n');
  const digits = Math.max(3, `${rows.length}`.length);
  let [before, after, beforeEnd, afterEnd] = [0, 0, 0, 0];
  return rows.flatMap((row): Line[] => {
    const hunk = HUNK.exec(row);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeEnd, afterEnd] = [before + Number(hunk[2] ?? 1), after + Number(hunk[4] ?? 1)];
      return [[span(hunk[0], THEME.active)]];
    }
    const sign = row[0];
    // Only the hunk's own counts tell a removed "-- comment" from the next file's header.
    if (before >= beforeEnd && after >= afterEnd) return wrap([sign === '\\' ? muted(row) : span(row, bold())], width);
    if (sign !== '+' && sign !== '-' && sign !== ' ') return wrap([muted(row)], width);
    const number = `${sign === '-' ? before : after}`.padStart(digits);
    if (sign !== '+') before++;
    if (sign !== '-') after++;
    const style = sign === '+' ? THEME.good : sign === '-' ? THEME.bad : undefined;
    return indent(wrap([span(row.slice(1), verbatim(style))], width - number.length - 3), [
      muted(`${number} `),
      span(`${sign} `, style),
    ]);
  });
}
