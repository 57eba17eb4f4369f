import { FLAGS, PLAIN, sgrOf, type Style } from '../../src/text/style.ts';

export interface PaintOptions {
  colour: boolean;
  ascii: boolean;
}

// One character for one, so the layout is the same. No two outcomes share a mark.
const ASCII: Record<string, string> = Object.fromEntries(
  '✓v ✗x ⋯~ ○o ⊘- ■! ◇# ●* ⚠! █# ░. │| ▎| ─- ┌+ ┐+ └+ ┘+ ├| ┼+ ┃# •* ·. …. −- ›> ▸> ▾v ▶> ‖= ↑^ ↓v ←< →> ▁_ ▂. ▃- ▄= ▅+ ▆* ▇% ⠋| ⠙/ ⠹- ⠸\\ ⠼| ⠴/ ⠦- ⠧\\ ⠇| ⠏/'
    .split(' ')
    .map((pair) => [pair.charAt(0), pair.charAt(1)]),
);

const BRAILLE = /[\u2800-\u28ff]/;

/** Wilk's own symbols in ASCII. Other text stays as it is. */
export function inAscii(text: string): string {
  return text.replace(/[^ -~]/g, (symbol) => ASCII[symbol] ?? (BRAILLE.test(symbol) ? '*' : symbol));
}

/** Gathers a frame's bytes, and spends none on a move or a style that is already in effect. */
export class Pen {
  private text = '';
  private style: Style = PLAIN;
  private at?: { x: number; y: number };

  constructor(private readonly options: PaintOptions) {}

  /** A sequence after which the cursor could be anywhere. */
  send(sequence: string): void {
    this.text += sequence;
    this.at = undefined;
  }

  moveTo(x: number, y: number): void {
    const ahead = this.at?.y === y ? x - this.at.x : -1;
    if (ahead) this.text += ahead > 0 ? `\x1b[${ahead}C` : `\x1b[${y + 1};${x + 1}H`;
    this.at = { x, y };
  }

  /** blessed has no dim or italic, and maps colours through a faulty cache. */
  use(wanted: Style): void {
    const style = (this.options.colour ? wanted : wanted | PLAIN) & ~FLAGS.verbatim;
    if (style === this.style) return;
    this.style = style;
    this.text += `\x1b[0${sgrOf(style)}m`;
  }

  put(grapheme: string, style: Style, width: number): void {
    this.use(style);
    this.text += this.options.ascii && !(style & FLAGS.verbatim) ? inAscii(grapheme) : grapheme;
    if (this.at) this.at.x += width;
  }

  /** Blanks cells, and leaves the cursor where it is. */
  erase(cells: number): void {
    this.use(PLAIN);
    this.text += `\x1b[${cells}X`;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return text;
  }
}
