/** blessed's cell attribute: flags, foreground and background in one number. */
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
export const withBackground = (style: Style, colour: number): Style => (style & ~DEFAULT_COLOUR) | colour;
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
