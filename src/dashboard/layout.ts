import type { Area, Panel } from '../../widgets/display.ts';

export type PaneName = 'plan' | 'tasks' | 'log';

export interface Slot {
  area: Area;
  frame: Panel['frame'];
}

export interface LayoutInput {
  columns: number;
  rows: number;
  promptHeight: number;
  /** Otherwise the plan is a strip of one row. */
  showsPlan: boolean;
  zoomed?: PaneName;
}

export interface Layout extends Partial<Record<PaneName, Slot>> {
  header: Area;
  prompt: Area;
  footer: Area;
}

const SIDE_BY_SIDE_COLUMNS = 72;
const MIN_BOX_HEIGHT = 3;
const UPPER_SHARE = 0.5;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
const barHeight = (rows: number): number => (rows >= 8 ? 1 : 0);

/** A question may take all but a few rows of each pane, and on a small screen everything. So may a drafted plan. */
export function roomForPrompt(rows: number, takesAll = false): number {
  if (takesAll) return rows - 2 * barHeight(rows);
  return Math.max(1, rows >= 20 ? rows - 10 : rows - 2 * barHeight(rows) - (rows >= 12 ? 3 : 0));
}

function upperSlots(area: Area, showsPlan: boolean): Pick<Layout, 'plan' | 'tasks'> {
  const { y, width, height } = area;
  if (showsPlan && width >= SIDE_BY_SIDE_COLUMNS && height >= MIN_BOX_HEIGHT) {
    const planWidth = clamp(Math.round(width * 0.36), 32, 72);
    return {
      plan: { area: { ...area, width: planWidth }, frame: 'box' },
      tasks: { area: { ...area, x: planWidth, width: width - planWidth }, frame: 'box' },
    };
  }
  const planHeight = showsPlan && height >= 4 * MIN_BOX_HEIGHT ? Math.floor(height / 2) : Math.min(1, height);
  const slot = (top: number, rows: number): Slot => ({
    area: { ...area, y: top, height: rows },
    frame: rows >= MIN_BOX_HEIGHT ? 'box' : 'rule',
  });
  return { plan: slot(y, planHeight), tasks: slot(y + planHeight, height - planHeight) };
}

export function layOut({ columns, rows, promptHeight, showsPlan, zoomed }: LayoutInput): Layout {
  const band = (y: number, height: number): Area => ({ x: 0, y, width: columns, height });
  const bar = barHeight(rows);
  const room = Math.max(0, rows - 2 * bar - promptHeight);
  const fixed = { header: band(0, bar), prompt: band(bar + room, promptHeight), footer: band(rows - bar, bar) };
  if (zoomed) return { ...fixed, [zoomed]: { area: band(bar, room), frame: 'rule' } };
  // The split doesn't follow the prompt's height, so the panes stay put unless a long question needs their room.
  const upper = clamp(Math.floor((rows - 2 * bar) * UPPER_SHARE), 0, room - (room >= 8 ? 3 : 1));
  return {
    ...fixed,
    ...upperSlots(band(bar, upper), showsPlan),
    log: { area: band(bar + upper, room - upper), frame: 'rule' },
  };
}
