const MOST_LINES = 2000;
const MOST_CHARACTERS = 40_000;
const LONGEST_LINE = 8000;

/** Numbered lines from one place in a text that arrives in pieces. It holds no more than it will show. */
export class Excerpt {
  readonly lines: string[] = [];
  /** How many lines the text has had so far. */
  total = 0;
  private partial = '';
  private charactersLeft = MOST_CHARACTERS;

  constructor(
    private readonly first: number,
    private readonly limit = MOST_LINES,
  ) {}

  add(piece: string): void {
    const [head = '', ...others] = piece.split('\n');
    if (this.partial.length <= LONGEST_LINE) this.partial += head;
    for (const next of others) {
      this.endLine();
      this.partial = next;
    }
  }

  end(): void {
    if (this.partial) this.endLine();
  }

  private endLine(): void {
    if (++this.total < this.first || this.charactersLeft < 0 || this.lines.length >= Math.min(this.limit, MOST_LINES))
      return;
    const text = this.partial.replace(/^\ufeff|\r$/g, '');
    const shown = text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}… [the rest of this line is cut]` : text;
    // Through a buffer, so that the line is a copy, and doesn't keep the whole piece alive.
    const line = Buffer.from(`${this.total}\t${shown}`).toString();
    this.charactersLeft -= line.length + 1;
    if (this.charactersLeft >= 0) this.lines.push(line);
  }
}
