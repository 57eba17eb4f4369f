import type { Widgets } from 'blessed';
import LineChart from 'blessed-contrib/lib/widget/charts/line.js';
import Donut from 'blessed-contrib/lib/widget/donut.js';
import Sparkline from 'blessed-contrib/lib/widget/sparkline.js';
import { offscreen } from './paint/offscreen.ts';
import { plainText, span, type Line } from './text/line.ts';
import { PLAIN, THEME, foregroundOf, type Style } from './text/style.ts';

// The charts' own colours assume a dark terminal. So they draw in these two, which are then mapped to the theme's.
const INK = 'cyan';
const FAINT = 'black';
const STYLES: Record<number, Style> = { 6: THEME.active, 0: THEME.muted };

/** Renders a blessed-contrib widget on a screen of its own, and gives its cells as lines that any pane can scroll. */
function linesOf<Widget extends Widgets.BoxElement>(
  create: (options: object) => Widget,
  options: { width: number; height: number } & Record<string, unknown>,
  fill: (widget: Widget) => void,
): Line[] {
  const surface = offscreen(options.width, options.height);
  const widget = create({ ...options, screen: surface.screen });
  surface.screen.append(widget);
  fill(widget);
  const lines = surface
    .render()
    .map((row) => row.map(([style, text]) => span(text, STYLES[foregroundOf(style)] ?? PLAIN)));
  const hasInk = (line: Line): boolean => plainText(line).trim() !== '';
  return lines.slice(lines.findIndex(hasInk), lines.findLastIndex(hasInk) + 1);
}

export function lineChart(labels: string[], values: number[], width: number, height: number): Line[] {
  const options = {
    width,
    height: height + 3,
    xPadding: 4,
    xLabelPadding: 3,
    wholeNumbersOnly: true,
    numYLabels: 4,
    abbreviate: true,
  };
  const style = { line: INK, text: FAINT, baseline: FAINT };
  return linesOf(LineChart, { ...options, style }, (chart) => chart.setData([{ x: labels, y: values, style }]));
}

export function donut(fraction: number): Line[] {
  const options = { width: 22, height: 14, radius: 16, arcWidth: 4, yPadding: 0, remainColor: FAINT, fill: 'normal' };
  return linesOf(Donut, options, (chart) =>
    chart.setData([{ percent: Math.min(1, fraction), label: ' ', color: INK }]),
  );
}

export function sparkline(values: number[], width: number): Line {
  const lines = linesOf(Sparkline, { width: width + 2, height: 5, tags: true, style: { fg: INK } }, (chart) =>
    chart.setData([''], [values.slice(-width)]),
  );
  return lines.at(-1)?.slice(0, width) ?? [];
}
