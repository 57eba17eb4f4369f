// A source file, read without a parser. That is enough to find tests, and it works on code that doesn't compile.
import { languageOf, type Language } from './languages.ts';

/** Larger files are generated, and so are files with longer lines. */
const LARGEST = 1_000_000;
const LONG_LINE = /^.{2000}/m;
/** A whole suite that is switched off: its start, in JavaScript, Python and Java. */
const SKIPPED_SUITE =
  /\b(?:x(?:describe|context)|(?:describe|suite|context)\.(?:skip|todo))(?=\()|^@[\w.]*\bskip\b.*\n(?=class )|^pytestmark = pytest\.mark\.skip\b|^@(?:Disabled|Ignore)\b(?=.*\n.*\bclass )/gm;

export interface DeclaredTest {
  name: string;
  /** Where it starts and ends in the file, with its attributes. */
  start: number;
  end: number;
  /** Where its name ends. */
  afterName: number;
  isSkipped: boolean;
}

export const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

export class Source {
  /** The text with its comments blank. */
  readonly code: string;
  /** The same, with the insides of its strings blank too. */
  readonly shape: string;
  private declared?: DeclaredTest[];
  private breaks?: number[];

  private constructor(
    readonly path: string,
    readonly language: Language,
    readonly text: string,
  ) {
    const blanked = (string: (token: string) => string): string =>
      text.replace(language.tokens, (token, comment?: string) =>
        comment === undefined ? string(token) : blank(token),
      );
    this.code = blanked((token) => token);
    this.shape = blanked((token) => token.slice(0, 1) + blank(token.slice(1, -1)) + token.slice(-1));
  }

  /** Undefined for a language that Wilk doesn't read. */
  static of(path: string, text: string): Source | undefined {
    const language = languageOf(path);
    if (!language || text.length > LARGEST || LONG_LINE.test(text)) return undefined;
    return new Source(path, language, text.replaceAll('\r\n', '\n'));
  }

  get tests(): DeclaredTest[] {
    return (this.declared ??= this.findTests());
  }

  /** From 1. */
  lineAt(index: number): number {
    const breaks = (this.breaks ??= [...this.text.matchAll(/\n/g)].map((found) => found.index));
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] ?? 0) < index) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  }

  /** Whether this place is inside a string. */
  isQuoted(index: number): boolean {
    return this.code[index] !== this.shape[index];
  }

  /** The end of the first pair of these brackets at or after `from`. */
  endOfBrackets(from: number, [open, close]: '()' | '{}'): number {
    const { shape } = this;
    let depth = 0;
    for (let at = from; at < shape.length; at++) {
      if (shape[at] === open) depth++;
      else if (shape[at] === close && depth && --depth === 0) return at + 1;
    }
    return shape.length;
  }

  /** The end of the function whose name is at `from`. */
  endOfFunction(from: number): number {
    const afterParameters = this.endOfBrackets(from, '()');
    if (this.language.testEnds !== 'indentation') return this.endOfBrackets(afterParameters, '{}');
    const indent = this.shape.slice(this.shape.lastIndexOf('\n', from) + 1).search(/\S/);
    const next = this.shape.slice(afterParameters).search(new RegExp(`\\n[ \\t]{0,${indent}}[^\\s"')\\]}]`));
    return next < 0 ? this.shape.length : afterParameters + next;
  }

  private findTests(): DeclaredTest[] {
    const { shape, language } = this;
    const skipped = [...shape.matchAll(SKIPPED_SUITE)].map(({ 0: words, index }) => {
      if (language.testEnds === 'call') return { from: index, to: this.endOfBrackets(index, '()') };
      const after = index + words.length;
      const length = words.endsWith('\n') ? shape.slice(after).search(/\n[^\s"')\]}]/) : -1;
      return { from: index, to: length < 0 ? shape.length : after + length };
    });
    const tests = [...shape.matchAll(language.test)].map(({ index: start, indices }) => {
      const [from = start, afterName = start] = indices?.groups?.name ?? [];
      const end = language.testEnds === 'call' ? this.endOfBrackets(start, '()') : this.endOfFunction(from);
      const isSkipped =
        language.skip.test(shape.slice(start, end)) || skipped.some((suite) => suite.from < start && start < suite.to);
      return { name: this.text.slice(from, afterName).replace(/\\(.)/g, '$1'), start, end, afterName, isSkipped };
    });
    // In Python, a function inside a test is no test, whatever its name.
    return tests.filter(({ start }, at) => language.name !== 'python' || start >= (tests[at - 1]?.end ?? 0));
  }
}
