// A pull request's body. It leaves the machine, and others may add to it.
import { homedir } from 'node:os';
import { stateFolder } from '../files/paths.ts';
import type { ReportOutline } from '../report/outline.ts';
import type { ReportRow } from '../report/rows.ts';
import { isQuestioned } from '../session/step-marks.ts';
import { mapStrings } from '../text/json.ts';
import { maskKeyShapes } from '../text/key-shapes.ts';
import { escapeRegExp } from '../text/regexp.ts';

const [START, END] = ['<!-- wilk: report -->', '<!-- wilk: end of report -->'];
/** Invisible. After `@`, `#` or `!` it keeps a forge from calling a person or closing an issue. */
const WORD_JOINER = '\u2060';
const SYSTEM_PATH =
  /(?<![\w.~:/-])(?:file:\/\/)?\/(?:home|Users|root|tmp|private|var|run|mnt|media|Volumes|opt|srv)\/[^\s"'`)]*/g;

/** Outside text as it may be published: with no key, no path of this machine, and nothing that a forge acts on. */
export function publishable(text: string, project: string): string {
  const inCheckout = new RegExp(String.raw`\u0000/(?:branches|proofs)/\w+/[\w-]+/[^/\s]+/`, 'g');
  const inProject = new RegExp(String.raw`(?<![\w.-])(?:file://)?${escapeRegExp(project)}(?:/|(?![\w-]|\.\w))`, 'g');
  const relative = text
    .replaceAll(stateFolder(), '\0')
    .replace(inCheckout, '')
    .replaceAll('\0', '…')
    .replace(inProject, (path) => (path.endsWith('/') ? '' : '.'));
  return maskKeyShapes(homedir() === '/' ? relative : relative.replaceAll(`${homedir()}/`, '~/'))
    .replace(SYSTEM_PATH, (path) => `…/${path.split('/').slice(3).at(-1) ?? ''}`)
    .replace(/[@#!](?=\w)|\bGH-(?=\d)|\/(?=issues\/\d)/gi, `$&${WORD_JOINER}`);
}

/** Every doubt comes first, accepted or not. What is of use only on this machine goes, and `clean` gets the rest. */
export function reportForReviewers(outline: ReportOutline, clean: (text: string) => string): ReportOutline {
  const isDoubt = ({ mark }: ReportRow): boolean => isQuestioned(mark);
  const shown = (row: ReportRow): ReportRow => ({
    ...row,
    note: row.note.replace(/^you accepted/, 'its author accepted'),
    keptAt: '',
    figures: { ...row.figures, time: '', cost: '' },
  });
  const doubts = outline.sections.flatMap(({ rows }) => rows.filter(isDoubt));
  const [first] = outline.sections;
  const sections = [
    {
      title: 'Look at these first',
      needsYou: true,
      rows: [...doubts, ...(first?.needsYou ? first.rows.filter((row) => !isDoubt(row)) : [])],
    },
    ...outline.sections
      .filter(({ needsYou }) => !needsYou)
      .map((section) => ({ ...section, rows: section.rows.filter((row) => !isDoubt(row)) })),
  ];
  const forReviewers = {
    headline: { ...outline.headline, needsYou: '', status: '', time: '', cost: '' },
    ending: '',
    // The forge says whether it merges, and keeps that true.
    standing: outline.standing.filter(({ isOfMerge }) => !isOfMerge),
    sections: sections.flatMap((section) => (section.rows.length ? { ...section, rows: section.rows.map(shown) } : [])),
    next: {},
  };
  return mapStrings(forReviewers, clean);
}

/** `body` with its report replaced, or added. `reportWithin` gives a report of at most that many characters. */
export function withReport(body: string, mostLength: number, reportWithin: (room: number) => string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  const [before, after] =
    start >= 0 && end > start
      ? [body.slice(0, start), body.slice(end + END.length)]
      : [body.trim() && `${body}\n\n`, ''];
  const around = (report: string): string => `${before}${START}\n${report}\n${END}${after}`;
  return around(reportWithin(mostLength - around('').length));
}
