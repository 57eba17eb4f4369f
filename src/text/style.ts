// A cell's style, and its form as the parameters of a terminal's colour sequence (SGR).

/** Flags, foreground and background in one number, laid out as blessed's cell attribute is. */
export type Style = number;

export const DEFAULT_COLOUR = 0x1ff;
export const PLAIN: Style = (DEFAULT_COLOUR << 9) | DEFAULT_COLOUR;

/** blessed knows the first three. The rest use bits that it leaves free. */
export const FLAGS = {
  bold: 1 << 18,
  underline: 2 << 18,
  inverse: 8 << 18,
  dim: 32 << 18,
  italic: 64 << 18,
  strike: 128 << 18,
  /** Never redrawn in ASCII, where a `›` in a command would pass for a `>`. */
  verbatim: 256 << 18,
};

export const foregroundOf = (style: Style): number => (style >> 9) & DEFAULT_COLOUR;
export const backgroundOf = (style: Style): number => style & DEFAULT_COLOUR;
export const withForeground = (style: Style, colour: number): Style => (style & ~(DEFAULT_COLOUR << 9)) | (colour << 9);
const withBackground = (style: Style, colour: number): Style => (style & ~DEFAULT_COLOUR) | colour;

/** Each flag, with the code that sets it and the code that ends it. Conceal and blink are left out, so that no text hides. */
const FLAG_CODES = [
  [FLAGS.bold, 1, 22],
  [FLAGS.dim, 2, 22],
  [FLAGS.italic, 3, 23],
  [FLAGS.underline, 4, 24],
  [FLAGS.inverse, 7, 27],
  [FLAGS.strike, 9, 29],
] as const;

/** The nearest of 256 colours to `5, index` or `2, red, green, blue`. */
function extendedColour([mode, ...values]: number[]): number {
  if (mode === 5) return (values.at(-1) ?? 0) & 0xff;
  return 16 + values.slice(-3).reduce((index, part) => index * 6 + Math.round((Math.min(255, part) / 255) * 5), 0);
}

/** The style after one colour sequence. */
export function applySgr(style: Style, parameters: string): Style {
  const parts = parameters.split(';');
  while (parts.length) {
    const [code = 0, ...joined] = (parts.shift() ?? '').split(':').map(Number);
    const paint = (code >= 40 && code < 50) || code >= 100 ? withBackground : withForeground;
    const digit = code % 10;
    if (code === 0) style = PLAIN;
    else if (code === 38 || code === 48 || code === 58) {
      const values = joined.length ? joined : parts.splice(0, parts[0] === '5' ? 2 : 4).map(Number);
      // 58 colours the underline, which a cell has no room for.
      if (code !== 58) style = paint(style, extendedColour(values));
    } else if (code >= 30 && code < 50) style = paint(style, digit === 9 ? DEFAULT_COLOUR : digit);
    else if (code >= 90 && code < 108 && digit < 8) style = paint(style, digit + 8);
    else
      for (const [flag, on, off] of FLAG_CODES)
        style = code === on ? style | flag : code === off ? style & ~flag : style;
  }
  return style;
}

function colourCode(colour: number, base: 30 | 40): string {
  if (colour === DEFAULT_COLOUR) return '';
  return `;${colour < 8 ? base + colour : colour < 16 ? base + 52 + colour : `${base + 8};5;${colour}`}`;
}

/** The parameters that lead from plain text to a style, each after a semicolon. */
export function sgrOf(style: Style): string {
  const flags = FLAG_CODES.map(([flag, code]) => (style & flag ? `;${code}` : '')).join('');
  return flags + colourCode(foregroundOf(style), 30) + colourCode(backgroundOf(style), 40);
}
