import { oneLine } from '../../text/sanitise.ts';
import { readable } from './buffer.ts';

/** Past this a flood is not searched, so that its cost stays bounded. */
const MOST_BYTES = 20_000_000;
const MOST_EXAMINED = 50_000;
const MOST_KEPT = 400;
const MOST_OF_A_KIND = 10;
export const LONGEST_ERROR_LINE = 300;
const LONGEST_CAUSE = 100;
/** With room for colour sequences. */
const LONGEST_RAW_LINE = 1200;

/** Quick, and blind to the colour sequences around a word. */
const HINT = /err|fail|fatal|panic|exception|traceback|not ok|undefined ref|assert|segmentation|[✗✕✖●]/gi;
const ERROR_LINE = [
  /\b(?:[Ee]rror|[Ff]atal|panic)(?: ?\[?[A-Z]+\d+\]?)?:|\d:?\s+error\s/,
  /\b(?:ERROR|ERR!|FATAL|FAIL(?:ED|URE)?)(?!\w)|\w(?:Error|Exception)(?::| \[|$)/,
  /^\s*(?:not ok |[✗✕✖●] |Traceback )|panicked at|undefined reference|[Aa]ssertion .*failed|Segmentation fault/,
];

/** Such as pytest's `___ ERROR collecting a.py ___`, which the error itself follows. */
const HEADING = /^[_=!]{3}/;
/** As ruff and flake8 tell of a fault. */
const LINT_RULE = /^(?:\S+:\d+:\d+: )?[A-Z]+\d{3,4} /;

export interface NumberedLine {
  /** As in the saved log, where each state of a progress bar is a line. */
  number: number;
  text: string;
}

const kindOf = (line: string): string => line.slice(0, LONGEST_ERROR_LINE).replace(/\d+/g, '');

/** Picks out the lines of some output that tell of an error, as it passes. */
export class ErrorLines {
  private readonly lines: NumberedLine[] = [];
  /** How often each was seen, its numbers aside, so that a thousand of one kind don't crowd out another. */
  private readonly kinds = new Map<string, number>();
  private bytesLeft = MOST_BYTES;
  private examinationsLeft = MOST_EXAMINED;
  private lineNumber = 1;
  private unfinished: Buffer = Buffer.alloc(0);

  /** The first of each kind come first. */
  get found(): NumberedLine[] {
    const firsts = new Set(new Map(this.lines.toReversed().map((line) => [kindOf(line.text), line])).values());
    return this.lines.toSorted((a, b) => Number(firsts.has(b)) - Number(firsts.has(a)));
  }

  add(chunk: Buffer): void {
    if (this.bytesLeft <= 0 || this.examinationsLeft <= 0 || this.lines.length >= MOST_KEPT) return;
    this.bytesLeft -= chunk.length;
    const bytes = Buffer.concat([this.unfinished, chunk]);
    // A carriage return at the very end may be half of a line's ending.
    const end = Math.max(bytes.lastIndexOf('\n'), bytes.subarray(0, -1).lastIndexOf('\r')) + 1;
    const rest = bytes.subarray(end);
    this.unfinished =
      rest.length > LONGEST_RAW_LINE ? Buffer.concat([rest.subarray(0, LONGEST_RAW_LINE), rest.subarray(-1)]) : rest;
    this.search(bytes.toString('utf8', 0, end).replace(/\r\n?/g, '\n'));
  }

  private search(text: string): void {
    let start = 0;
    const passLinesBefore = (offset: number): void => {
      for (let end; (end = text.indexOf('\n', start)) >= 0 && end < offset; start = end + 1) this.lineNumber++;
    };
    HINT.lastIndex = 0;
    for (let hint; (hint = HINT.exec(text)) && this.examinationsLeft-- > 0;) {
      passLinesBefore(hint.index);
      HINT.lastIndex = text.indexOf('\n', start);
      this.examine(text.slice(start, Math.min(HINT.lastIndex, start + LONGEST_RAW_LINE)));
    }
    passLinesBefore(text.length);
  }

  private examine(raw: string): void {
    const line = readable(raw).trimEnd();
    if (!ERROR_LINE.some((pattern) => pattern.test(line))) return;
    const count = (this.kinds.get(kindOf(line)) ?? 0) + 1;
    if (count > MOST_OF_A_KIND || this.lines.length >= MOST_KEPT) return;
    this.kinds.set(kindOf(line), count);
    // Through a buffer, so that it is a copy, and no surrogate pair is left cut in half.
    this.lines.push({ number: this.lineNumber, text: Buffer.from(line.slice(0, LONGEST_ERROR_LINE)).toString() });
  }
}

/** The first line of a failed command's output that tells of an error, or else the last that it printed. */
export function causeOf(output: string): string | undefined {
  const lines = new ErrorLines();
  lines.add(Buffer.from(`${output}\n`));
  // Wilk's own notes are in brackets, and npm adds the script and the path of its log.
  const printed = output.split('\n').filter((line) => /\w/.test(line) && !/^\[.*\]$|^> |A complete log of/.test(line));
  const errors = lines.found.map(({ text }) => text);
  const cause =
    errors.find((line) => !HEADING.test(line)) ?? printed.find((line) => LINT_RULE.test(line)) ?? printed.at(-1);
  return cause && oneLine(cause, LONGEST_CAUSE);
}

/** A command's summary, after its cause. One that printed nothing is named itself, if `command` is given. */
export function withFirstError(summary: string, output: string, command = ''): string {
  return [causeOf(output) ?? oneLine(command, LONGEST_CAUSE), summary].filter(Boolean).join(' · ');
}
