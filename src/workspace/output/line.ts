const RESET = '\x1b[0m';
/** Bold, dim, italic, underline, inverse and strikethrough, each with the code that ends it. Conceal is left out. */
const ENDED_BY: Record<number, number> = { 1: 22, 2: 22, 3: 23, 4: 24, 7: 27, 9: 29 };
/** Marks stay below the surrogates, so that each is one character. */
const MAX_STYLES = 0xd000;

export const NO_STYLE = '\0';

/** Follows colour sequences, and names each style that it meets by one character: its mark. */
export class StyleTable {
  mark = NO_STYLE;
  private readonly parts = new Map<string | number, string>();
  private readonly styles = [''];
  private readonly marks = new Map([['', NO_STYLE]]);

  /** Takes the parameters of one SGR sequence. */
  apply(parameters: string): void {
    const codes = parameters.split(';');
    while (codes.length) this.take(codes);
    const style = [...this.parts.values()].join(';');
    if (!this.marks.has(style) && this.styles.length < MAX_STYLES)
      this.marks.set(style, String.fromCharCode(this.styles.push(style) - 1));
    this.mark = this.marks.get(style) ?? NO_STYLE;
  }

  /** The line with its colour sequences. It needs nothing from the lines around it. */
  paint({ text, marks }: OutputLine): string {
    return marks.replace(/([^])\1*/g, (run, mark: string, at: number) => {
      const piece = text.slice(at, at + run.length);
      return mark === NO_STYLE ? piece : `\x1b[${this.styles[mark.charCodeAt(0)]}m${piece}${RESET}`;
    });
  }

  private take(codes: string[]): void {
    const [first, ...joined] = (codes.shift() ?? '').split(':');
    const code = Number(first);
    const layer = [3, 9].includes(Math.floor(code / 10)) ? 'text' : 'background';
    if (code === 0) this.parts.clear();
    else if (code === 38 || code === 48 || code === 58) {
      const [mode, ...rest] = joined.length ? joined : codes.splice(0, codes[0] === '5' ? 2 : 4);
      const colour = rest.slice(mode === '5' ? -1 : -3).map((value) => Number(value) & 255);
      if (code !== 58) this.parts.set(layer, [code, mode === '5' ? 5 : 2, ...colour].join(';'));
    } else if (code === 39 || code === 49) this.parts.delete(layer);
    else if (/^(3|4|9|10)[0-7]$/.test(String(code))) this.parts.set(layer, String(code));
    else if (code in ENDED_BY) this.parts.set(code, String(code));
    else for (const [started, ending] of Object.entries(ENDED_BY)) if (ending === code) this.parts.delete(+started);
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
