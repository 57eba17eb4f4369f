import { span, type Line, type Span } from './line.ts';
import { DEFAULT_COLOUR, FLAGS, PLAIN, withBackground, withForeground, type Style } from './style.ts';

const COLOUR_SEQUENCE = /\x1b\[([\d;:]*)m/;
// Conceal and blink are missing on purpose.
const SETS: Record<number, number> = {
  1: FLAGS.bold,
  2: FLAGS.dim,
  3: FLAGS.italic,
  4: FLAGS.underline,
  7: FLAGS.inverse,
  9: FLAGS.strike,
};
const CLEARS: Record<number, number> = {
  22: FLAGS.bold | FLAGS.dim,
  23: FLAGS.italic,
  24: FLAGS.underline,
  27: FLAGS.inverse,
  29: FLAGS.strike,
};

/** Takes the arguments of a 38 or 48 off `codes`, and gives the nearest of 256 colours. */
function extendedColour(codes: number[]): number {
  if (codes.shift() === 5) return (codes.shift() ?? 0) & 0xff;
  return 16 + codes.splice(0, 3).reduce((index, part) => index * 6 + Math.round((Math.min(255, part) / 255) * 5), 0);
}

function applyCodes(style: Style, codes: number[]): Style {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const paint = (code >= 40 && code < 50) || code >= 100 ? withBackground : withForeground;
    const digit = code % 10;
    if (code === 0) style = PLAIN;
    else if (code < 30) style = (style | (SETS[code] ?? 0)) & ~(CLEARS[code] ?? 0);
    else if (code < 50)
      style = paint(style, digit === 9 ? DEFAULT_COLOUR : digit === 8 ? extendedColour(codes) : digit);
    else if (code >= 90 && code < 108 && digit < 8) style = paint(style, digit + 8);
  }
  return style;
}

/** A command's output with its colours, and nothing else that it asked of the terminal. */
export function colouredLines(output: string): Line[] {
  let style = PLAIN;
  return output.split('\n').map((text) => {
    const line: Span[] = [];
    text.split(COLOUR_SEQUENCE).forEach((part, index) => {
      if (index % 2) style = applyCodes(style, part.replaceAll('::', ':').split(/[;:]/).map(Number));
      else if (part) line.push(span(part, style));
    });
    return line;
  });
}
