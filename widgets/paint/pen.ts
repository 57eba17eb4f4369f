import { DEFAULT_COLOUR, FLAGS, PLAIN, backgroundOf, foregroundOf, type Style } from '../text/style.ts';

export interface PaintOptions {
  colour: boolean;
  ascii: boolean;
}

const FLAG_CODES = [
  [FLAGS.bold, 1],
  [FLAGS.dim, 2],
  [FLAGS.italic, 3],
  [FLAGS.underline, 4],
  [FLAGS.inverse, 7],
  [FLAGS.strike, 9],
] as const;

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

function colourCode(colour: number, base: 30 | 40): string {
  if (colour === DEFAULT_COLOUR) return '';
  return `;${colour < 8 ? base + colour : colour < 16 ? base + 52 + colour : `${base + 8};5;${colour}`}`;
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
    const flags = FLAG_CODES.map(([flag, code]) => (style & flag ? `;${code}` : '')).join('');
    this.text += `\x1b[0${flags}${colourCode(foregroundOf(style), 30)}${colourCode(backgroundOf(style), 40)}m`;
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
