import { Group, type BlessedScreen, type Panel, type Position } from '../element.ts';

export type PaneName = 'plan' | 'work' | 'tasks' | 'log';

export interface Arrangement {
  /** If not, the plan is a strip of one row. Undefined leaves that to the room that there is. */
  showsPlan?: boolean;
  focus: PaneName;
  /** A pane or a sheet that has the grid to itself. */
  alone?: Panel;
  /** How many steps can be at work at once, while they take the tree's place. */
  workRows?: number;
  /** What the log could use, once the panes above it hold only finished work. */
  logRows?: number;
}

const PLAN_SHARE = 0.36;
const PLAN_BESIDE_TREE_COLUMNS = 72;
const PLAN_BESIDE_WORK_COLUMNS = 130;
const MIN_BOX_HEIGHT = 3;
/** The plan needs this many rows to be of use beside the steps at work, or to share the width of a narrow screen. */
const PLAN_HEIGHT = 12;
/** With fewer rows between the bars, finished work gives up rows to the log, down to `FINISHED_HEIGHT`. */
const ROOMY_ROWS = 28;
const FINISHED_HEIGHT = 6;
const LEAST_LOG_HEIGHT = 5;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

function placeBoxed(pane: Panel, position: Position & { height: number }): void {
  pane.place(position, position.height >= MIN_BOX_HEIGHT ? 'box' : 'rule');
}

/** The plan beside the tree or the steps at work, over the log. It picks the two splits, and blessed does the rest. */
export class PaneGrid extends Group {
  /** As of the last frame that had the panes. */
  showsPlan = false;
  private arrangement: Arrangement = { showsPlan: false, focus: 'tasks' };
  private sheet?: Panel;

  constructor(
    screen: BlessedScreen,
    private readonly panes: Record<PaneName, Panel>,
  ) {
    super(screen, Object.values(panes));
  }

  arrange(arrangement: Arrangement): void {
    const { alone } = (this.arrangement = arrangement);
    if (this.sheet !== alone) this.sheet?.detach();
    if (alone && !alone.parent) this.append((this.sheet = alone));
    if (this.sheet !== alone) this.sheet = undefined;
  }

  protected override placeChildren(width: number, height: number): void {
    const { alone } = this.arrangement;
    const shown = alone ? [alone.place({}, 'rule')] : this.split(width, height);
    for (const child of this.children) child.hidden = !shown.some((pane) => pane === child);
  }

  private split(width: number, rows: number): Panel[] {
    const { plan, work, tasks, log } = this.panes;
    const { focus, workRows } = this.arrangement;
    const main = workRows ? work : tasks;
    const hasRoom = !workRows || focus === 'plan' || width >= PLAN_BESIDE_WORK_COLUMNS;
    const showsPlan = (this.showsPlan = this.arrangement.showsPlan ?? hasRoom);
    const height = clamp(this.wantedAboveLog(rows, showsPlan), 0, rows - (rows >= 8 ? 3 : 1));
    if (showsPlan && width >= PLAN_BESIDE_TREE_COLUMNS && height >= MIN_BOX_HEIGHT) {
      const left = clamp(Math.round(width * PLAN_SHARE), 32, 72);
      placeBoxed(plan, { width: left, height });
      placeBoxed(main, { left, height });
    } else {
      const top = showsPlan && height >= PLAN_HEIGHT ? Math.floor(height / 2) : Math.min(1, height);
      placeBoxed(plan, { height: top });
      placeBoxed(main, { top, height: height - top });
    }
    return [plan, main, log.place({ top: height }, 'rule')];
  }

  /** Measured by the parent, which the input shares, so that the panes stay put unless a long question needs their room. */
  private wantedAboveLog(height: number, showsPlan: boolean): number {
    const { workRows, logRows } = this.arrangement;
    const rows = this.parent?.height ?? 0;
    const half = Math.floor(rows / 2);
    if (workRows) {
      // A box takes two more rows, and the plan's strip a third.
      const wanted = showsPlan ? Math.max(workRows + 2, PLAN_HEIGHT) : workRows + 3;
      return Math.min(wanted, height - LEAST_LOG_HEIGHT);
    }
    const yields = logRows !== undefined && rows < ROOMY_ROWS && half > FINISHED_HEIGHT;
    return yields ? clamp(height - 1 - logRows, FINISHED_HEIGHT, half) : half;
  }
}
