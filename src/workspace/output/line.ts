import { PLAIN, applySgr, sgrOf } from '../../text/style.ts';

const RESET = '\x1b[0m';
/** Marks stay below the surrogates, so that each is one character. */
const MAX_STYLES = 0xd000;

export const NO_STYLE = '\0';

/** Follows colour sequences, and names each style that it meets by one character: its mark. */
export class StyleTable {
  mark = NO_STYLE;
  private style = PLAIN;
  /** The parameters of each mark's sequence. */
  private readonly styles = [''];
  private readonly marks = new Map([[PLAIN, NO_STYLE]]);

  /** Takes the parameters of one SGR sequence. */
  apply(parameters: string): void {
    const style = (this.style = applySgr(this.style, parameters));
    if (!this.marks.has(style) && this.styles.length < MAX_STYLES)
      this.marks.set(style, String.fromCharCode(this.styles.push(sgrOf(style).slice(1)) - 1));
    this.mark = this.marks.get(style) ?? NO_STYLE;
  }

  /** The line with its colour sequences. It needs nothing from the lines around it. */
  paint({ text, marks }: OutputLine): string {
    return marks.replace(/([^])\1*/g, (run, mark: string, at: number) => {
      const piece = text.slice(at, at + run.length);
      return mark === NO_STYLE ? piece : `\x1b[${this.styles[mark.charCodeAt(0)]}m${piece}${RESET}`;
    });
  }
}

/** Of a longer line, this much is kept at each end. */
const KEPT_AT_EACH_END = 12_000;

/** A line of output that can be written over. `marks` holds the style of each character of `text`. */
export class OutputLine {
  constructor(
    public text = '',
    public marks = '',
  ) {}

  /** Returns the column after what was written. */
  write(column: number, text: string, mark: string): number {
    const end = column + text.length;
    this.text = this.text.slice(0, column).padEnd(column) + text + this.text.slice(end);
    this.marks =
      this.marks.slice(0, column).padEnd(column, NO_STYLE) + mark.repeat(text.length) + this.marks.slice(end);
    if (this.text.length <= 2 * KEPT_AT_EACH_END) return end;
    this.text = `${this.text.slice(0, KEPT_AT_EACH_END)}…${this.text.slice(-KEPT_AT_EACH_END)}`;
    this.marks = this.marks.slice(0, KEPT_AT_EACH_END) + NO_STYLE + this.marks.slice(-KEPT_AT_EACH_END);
    return Math.min(end, this.text.length);
  }

  slice(start: number, end?: number): OutputLine {
    return new OutputLine(this.text.slice(start, end), this.marks.slice(start, end));
  }
}
