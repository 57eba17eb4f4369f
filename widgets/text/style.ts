import { FLAGS, PLAIN, withForeground, type Style } from '../../src/text/style.ts';

export { FLAGS, PLAIN, foregroundOf, withForeground, type Style } from '../../src/text/style.ts';

export const bold = (style: Style = PLAIN): Style => (style & ~FLAGS.dim) | FLAGS.bold;
export const verbatim = (style: Style = PLAIN): Style => style | FLAGS.verbatim;

const colour = (index: number): Style => withForeground(PLAIN, index);

/** Only the terminal's own colours, which suit its light or dark theme. Each means the same in every pane. */
export const THEME = {
  muted: PLAIN | FLAGS.dim,
  bad: colour(1),
  good: colour(2),
  attention: colour(3),
  accent: colour(4),
  secondary: colour(5),
  active: colour(6),
  selected: PLAIN | FLAGS.inverse,
};
