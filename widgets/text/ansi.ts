import { PLAIN, applySgr } from '../../src/text/style.ts';
import { span, type Line, type Span } from './line.ts';

const COLOUR_SEQUENCE = /\x1b\[([\d;:]*)m/;

/** A command's output with its colours, and nothing else that it asked of the terminal. */
export function colouredLines(output: string): Line[] {
  let style = PLAIN;
  return output.split('\n').map((text) => {
    const line: Span[] = [];
    text.split(COLOUR_SEQUENCE).forEach((part, index) => {
      if (index % 2) style = applySgr(style, part);
      else if (part) line.push(span(part, style));
    });
    return line;
  });
}
