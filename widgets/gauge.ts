import { muted, span, type Line, type Span } from './text/line.ts';
import { THEME, type Style } from './text/style.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_MS = 250;

/** One row high, which blessed-contrib's gauge can't be. It is empty only at 0, and full only at 1. */
export function gauge(fraction: number, width: number, style: Style = THEME.active): Line {
  const between = Math.min(width - 1, Math.max(1, Math.round(fraction * width)));
  const filled = fraction >= 1 ? width : fraction > 0 ? between : 0;
  return [span('█'.repeat(filled), style), muted('░'.repeat(width - filled))];
}

export function spinner(now: number): Span {
  return span(SPINNER.charAt(Math.floor(now / SPINNER_MS) % SPINNER.length), THEME.active);
}
