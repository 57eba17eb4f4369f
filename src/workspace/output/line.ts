import { PLAIN } from './pen.ts';

/** Of a longer line, this much is kept at each end. */
const KEPT_AT_EACH_END = 12_000;

/** A line of output that can be written over. `marks` holds the style of each character of `text`. */
export class Line {
  constructor(
    public text = '',
    public marks = '',
  ) {}

  /** Returns the column after what was written. */
  write(column: number, text: string, mark: string): number {
    const end = column + text.length;
    this.text = this.text.slice(0, column).padEnd(column) + text + this.text.slice(end);
    this.marks = this.marks.slice(0, column).padEnd(column, PLAIN) + mark.repeat(text.length) + this.marks.slice(end);
    if (this.text.length <= 2 * KEPT_AT_EACH_END) return end;
    this.text = `${this.text.slice(0, KEPT_AT_EACH_END)}…${this.text.slice(-KEPT_AT_EACH_END)}`;
    this.marks = this.marks.slice(0, KEPT_AT_EACH_END) + PLAIN + this.marks.slice(-KEPT_AT_EACH_END);
    return Math.min(end, this.text.length);
  }

  start(length: number): Line {
    return new Line(this.text.slice(0, length), this.marks.slice(0, length));
  }

  end(length: number): Line {
    return new Line(this.text.slice(-length), this.marks.slice(-length));
  }
}
