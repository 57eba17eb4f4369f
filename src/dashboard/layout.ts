import type { Area, Panel } from '../../widgets/display.ts';

export type PaneName = 'plan' | 'work' | 'tasks' | 'log';

export interface PaneSpace {
  area: Area;
  frame: Panel['frame'];
}

export interface LayoutInput {
  columns: number;
  rows: number;
  promptHeight: number;
  /** Otherwise the plan is a strip of one row. */
  showsPlan: boolean;
  focus: PaneName;
  zoomed?: PaneName;
  /** How many steps can be at work at once, while that is several. */
  workRows?: number;
  /** What the log could use, once the panes above it hold only finished work. */
  logRows?: number;
}

export interface Layout extends Partial<Record<PaneName, PaneSpace>> {
  header: Area;
  prompt: Area;
  footer: Area;
}

const SIDE_BY_SIDE_COLUMNS = 72;
const MIN_BOX_HEIGHT = 3;
const UPPER_SHARE = 0.5;
/** Narrower than this, the steps at work take the plan's place too. */
const PLAN_BESIDE_WORK_COLUMNS = 130;
/** On a shorter screen, finished work gives up rows to the log, down to `FINISHED_HEIGHT`. */
const ROOMY_ROWS = 30;
const FINISHED_HEIGHT = 6;
const LEAST_LOG_HEIGHT = 5;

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
  const slot = (top: number, rows: number): PaneSpace => ({
    area: { ...area, y: top, height: rows },
    frame: rows >= MIN_BOX_HEIGHT ? 'box' : 'rule',
  });
  return { plan: slot(y, planHeight), tasks: slot(y + planHeight, height - planHeight) };
}

/** The steps at work get their rows first, and the tree gets what is left, if that is enough to be of use. */
function slotsWithWork(area: Area, { showsPlan, workRows = 0 }: LayoutInput): Pick<Layout, 'plan' | 'work' | 'tasks'> {
  const isBeside = showsPlan && area.width >= PLAN_BESIDE_WORK_COLUMNS;
  const { plan, tasks: { area: rest = area } = {} } = upperSlots(area, isBeside);
  const height = workRows + 2;
  const frame = rest.height >= MIN_BOX_HEIGHT ? 'box' : 'rule';
  if (rest.height - height < FINISHED_HEIGHT) return { plan, work: { area: rest, frame } };
  const below = { ...rest, y: rest.y + height, height: rest.height - height };
  return { plan, work: { area: { ...rest, height }, frame }, tasks: { area: below, frame } };
}

export function layOut(input: LayoutInput): Layout {
  const { columns, rows, promptHeight, showsPlan, focus, zoomed, workRows, logRows } = input;
  const band = (y: number, height: number): Area => ({ x: 0, y, width: columns, height });
  const bar = barHeight(rows);
  const room = Math.max(0, rows - 2 * bar - promptHeight);
  const fixed = { header: band(0, bar), prompt: band(bar + room, promptHeight), footer: band(rows - bar, bar) };
  if (zoomed) return { ...fixed, [zoomed]: { area: band(bar, room), frame: 'rule' } };
  // The split doesn't follow the prompt's height, so the panes stay put unless a long question needs their room.
  const half = Math.floor((rows - 2 * bar) * UPPER_SHARE);
  const split = (wanted: number, slotsOf: (area: Area) => Partial<Layout>): Layout => {
    const upper = clamp(wanted, 0, room - (room >= 8 ? 3 : 1));
    return { ...fixed, ...slotsOf(band(bar, upper)), log: { area: band(bar + upper, room - upper), frame: 'rule' } };
  };
  if (workRows) {
    // With its frame and the plan's strip.
    const needed = Math.min(workRows + 3, room - LEAST_LOG_HEIGHT);
    const layout = split(rows < ROOMY_ROWS ? needed : Math.max(half, needed), (area) => slotsWithWork(area, input));
    // A pane that has no room beside the steps at work takes their place while it has the focus.
    if (focus === 'work' || (layout[focus]?.area.height ?? 0) > 1) return layout;
  }
  const yields = logRows !== undefined && rows < ROOMY_ROWS && half > FINISHED_HEIGHT;
  return split(yields ? clamp(room - 1 - logRows, FINISHED_HEIGHT, half) : half, (area) => upperSlots(area, showsPlan));
}
