// A pull request's body. It leaves the machine, and others may add to it.
import { homedir } from 'node:os';
import { stateFolder } from '../files/paths.ts';
import { maskKeyShapes } from '../text/key-shapes.ts';

const [START, END] = ['<!-- wilk: report -->', '<!-- wilk: end of report -->'];
/** Invisible. After `@`, `#` or `!` it keeps a forge from calling a person or closing an issue. */
const WORD_JOINER = '\u2060';
const SYSTEM_PATH =
  /(?<![\w.~:/-])(?:file:\/\/)?\/(?:home|Users|root|tmp|private|var|run|mnt|media|Volumes|opt|srv)\/[^\s"'`)]*/g;

/** Outside text as it may be published: with no key, no path of this machine, and nothing that a forge acts on. */
export function publishable(text: string, project: string): string {
  const inCheckout = new RegExp(String.raw`\u0000/(?:branches|proofs)/\w+/[\w-]+/[^/\s]+/`, 'g');
  const relative = text
    .replaceAll(stateFolder(), '\0')
    .replace(inCheckout, '')
    .replaceAll('\0', '…')
    .replaceAll(`file://${project}/`, '')
    .replaceAll(`${project}/`, '')
    .replaceAll(project, '.');
  return maskKeyShapes(homedir() === '/' ? relative : relative.replaceAll(`${homedir()}/`, '~/'))
    .replace(SYSTEM_PATH, (path) => `…/${path.split('/').slice(3).at(-1) ?? ''}`)
    .replace(/[@#!](?=\w)|\bGH-(?=\d)|\/(?=issues\/\d)/gi, `$&${WORD_JOINER}`);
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
