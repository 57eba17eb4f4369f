import { contains, insideOf, type Area, type Panel } from '../../../widgets/display.ts';
import type { Pointer } from '../../../widgets/terminal/keyboard.ts';
import { blank, markMatches, muted, selectedLine, span, type Line } from '../../../widgets/text/line.ts';
import { FLAGS, THEME, bold } from '../../../widgets/text/style.ts';
import type { Layout, LayoutInput, PaneName, PaneSpace } from '../layout.ts';
import { ReportPane } from '../report/report-pane.ts';
import { LogPane } from './log-pane.ts';
import type { Pane, PaneContext } from './pane.ts';
import { PlanPane } from './plan-pane.ts';
import { TasksPane } from './tasks-pane.ts';
import { WorkPane } from './work-pane.ts';

const ORDER: PaneName[] = ['plan', 'work', 'tasks', 'log'];
const SEARCHED: PaneName[] = ['plan', 'tasks', 'log'];
const MOST_ROWS_MEASURED = 30;

/** The panes, and which has the focus. A sheet, such as the help, covers them all until it is closed. */
export class Panes {
  readonly plan: PlanPane;
  readonly work: WorkPane;
  readonly tasks: TasksPane;
  readonly log: LogPane;
  readonly report: ReportPane;
  sheet?: Pane<number>;
  isZoomed = false;
  isPlanFolded = false;
  /** What is being searched for. */
  query = '';
  /** A sheet that goes back to the report when it is closed. */
  private overReport?: Pane<number>;
  private focus: PaneName = 'tasks';
  private showsWork = false;
  private readonly shown = new Map<PaneName, { area: Area; firstRow: number }>();

  constructor(readonly context: PaneContext) {
    this.report = new ReportPane(context);
    this.plan = new PlanPane(context);
    this.work = new WorkPane(context);
    this.tasks = new TasksPane(context);
    this.log = new LogPane(context);
  }

  get focused(): Pane<unknown> {
    return this.sheet ?? this[this.focus];
  }

  get layoutInput(): Omit<LayoutInput, 'columns' | 'rows' | 'promptHeight'> {
    const { plan, tasks, log, focus } = this;
    const { isWorking, record } = this.context.view.state;
    const isBeingRead = !plan.viewport.isFollowing || !tasks.viewport.isFollowing || tasks.tree.isAllExpanded;
    const isFinished = !isWorking && !plan.hasOpenSteps && !isBeingRead;
    return {
      showsPlan: plan.hasItems && !this.isPlanFolded,
      focus,
      zoomed: this.isZoomed || this.sheet ? focus : undefined,
      workRows: this.showsWork ? record.launch?.jobs : undefined,
      logRows: isFinished ? log.rowsOfTurn(MOST_ROWS_MEASURED) : undefined,
    };
  }

  /** While steps are worked side by side, the one that the log shows and a message is for. */
  get selectedStep(): string | undefined {
    if (!this.showsWork) return undefined;
    return (this.focus === 'plan' ? this.plan : this.work).selected?.stepId;
  }

  /** Call before each frame. The steps at work take the focus when they appear, unless the user is elsewhere. */
  followRun(): void {
    const { isSideBySide } = this.context.view.state;
    if (isSideBySide !== this.showsWork) {
      this.showsWork = isSideBySide;
      this.work.viewport.follow();
      if (this.focus === 'work') this.focus = 'tasks';
      else if (isSideBySide && this.focus === 'tasks' && this.tasks.viewport.isFollowing) this.focus = 'work';
    }
    this.log.showStep(this.selectedStep);
  }

  /** Looks in the focused pane, and then in the others. The focus goes to the match. */
  find(query: string, direction: 1 | -1, skip: boolean): boolean {
    if (this.sheet) return this.sheet.find(query, direction, skip);
    if (this.focused.find(query, direction, skip, !skip)) return true;
    const order = direction > 0 ? SEARCHED : SEARCHED.toReversed();
    const at = order.indexOf(this.focus);
    const name = [...order.slice(at + 1), ...order.slice(0, Math.max(0, at))].find((other) => {
      this[other].viewport.follow();
      return this[other].find(query, direction, false);
    });
    if (!name) return this.focused.find(query, direction, skip);
    this.focused.viewport.follow();
    this.focusOn(name);
    return true;
  }

  /** Gives a function that puts back what is expanded now, in every pane. */
  rememberExpanded(): () => void {
    const restores = SEARCHED.map((name) => this[name].rememberExpanded());
    return () => restores.forEach((restore) => restore());
  }

  /** Whether the report is on screen, or something that was opened from it. */
  get isReviewing(): boolean {
    return this.sheet !== undefined && (this.sheet === this.report || this.sheet === this.overReport);
  }

  showOverReport(sheet: Pane<number>): void {
    if (this.isReviewing) this.overReport = sheet;
    this.sheet = sheet;
  }

  toggleReport(): void {
    if (!this.plan.hasItems) throw new Error('There is no plan, so there is nothing to report.');
    this.sheet = this.sheet === this.report ? undefined : this.report;
  }

  focusOn(name: PaneName): void {
    if (name === this.focus) return;
    // The plan goes back to following the work as soon as the user has left it.
    if (this.focus === 'plan') this.plan.viewport.follow();
    this.focus = name;
    if (name !== 'plan') return;
    this.isPlanFolded = false;
    if (!this.plan.viewport.cursor) this.plan.viewport.move(1);
  }

  moveFocus(direction: 1 | -1): void {
    const names = ORDER.filter((name) => (name === 'plan' ? this.plan.hasItems : name !== 'work' || this.showsWork));
    this.sheet = undefined;
    this.focusOn(names.at((names.indexOf(this.focus) + direction) % names.length) ?? 'tasks');
  }

  foldPlan(): void {
    if (this.focus === 'plan') this.focusOn(this.showsWork ? 'work' : 'tasks');
    this.isPlanFolded = !this.isPlanFolded;
  }

  expandAll(isExpanded = !this.tasks.tree.isAllExpanded): void {
    this.tasks.tree.setAll(isExpanded);
    this.log.setAll(isExpanded);
  }

  arrangeLike({ focus, showsWork, isZoomed, isPlanFolded, tasks }: Panes): void {
    Object.assign(this, { focus, showsWork, isZoomed, isPlanFolded });
    if (tasks.tree.isAllExpanded) this.expandAll(true);
  }

  /** Undoes one thing: a sheet, a zoom, or having scrolled. */
  back(): void {
    if (this.sheet) this.sheet = this.sheet === this.overReport ? this.report : undefined;
    else if (this.isZoomed) this.isZoomed = false;
    else this.followAll();
  }

  /** Follows the work again, in every pane. */
  followAll(): void {
    this.sheet = undefined;
    for (const name of ORDER) this[name].viewport.follow();
  }

  /** A click or a turn of the wheel, for the pane under the pointer. False if there is none. */
  point({ at, wheel }: Pointer): boolean {
    const [name, place] = [...this.shown].find(([, { area }]) => contains(area, at)) ?? [];
    if (!name || !place) return false;
    if (wheel) (this.sheet ?? this[name]).viewport.scroll(wheel);
    else this.click(name, at.y - place.firstRow);
    return true;
  }

  panels(layout: Layout): Panel[] {
    this.shown.clear();
    return ORDER.flatMap((name) => (layout[name] ? this.panel(name, layout[name]) : []));
  }

  /** One click selects a row, and another expands it. */
  private click(name: PaneName, row: number): void {
    const pane: Pane<unknown> = this.sheet ?? this[name];
    const spot = pane.viewport.positionAt(row);
    const isAgain = pane === this.focused && spot !== undefined && spot.item === pane.viewport.cursor?.item;
    if (isAgain) pane.toggleSelected();
    else if (spot) pane.viewport.select(spot.item, spot.line);
    if (name !== 'plan' || this.plan.hasItems) this.focusOn(name);
  }

  private panel(name: PaneName, { area, frame }: PaneSpace): Panel {
    const pane: Pane<unknown> = this.sheet ?? this[name];
    const isFocused = pane === this.focused;
    const { y, width, height } = insideOf(area, frame);
    const { lines: rendered, cursorRow } = height ? pane.render(width, height) : { lines: [], cursorRow: -1 };
    const lines = rendered.map((line, row) => {
      const shown = isFocused && row === cursorRow ? selectedLine(line, width) : line;
      return isFocused && this.query
        ? markMatches(shown, this.query, bold(THEME.attention) | FLAGS.inverse | FLAGS.underline)
        : shown;
    });
    // The conversation sits next to the input, as in a terminal.
    const gap = pane === this.log ? Math.max(0, height - lines.length) : 0;
    this.shown.set(name, { area, firstRow: y + gap });
    if (pane === this.plan) this.plan.isStrip = height === 0;
    const status = pane.status(area.width);
    const title = [
      span(pane.name, isFocused ? bold(THEME.accent) | FLAGS.underline : bold()),
      ...(status.length ? [blank(1), ...status] : []),
    ];
    return {
      area,
      frame,
      title,
      aside: this.asideOf(pane),
      isFocused,
      lines: [...Array<Line>(gap).fill([]), ...lines],
    };
  }

  private asideOf(pane: Pane<unknown>): Line {
    if (pane === this.overReport) return [muted('esc goes back')];
    if (pane === this.sheet) return [muted('esc closes')];
    if (pane === this.work && !this.isZoomed) return [muted(this.selectedStep ? 'esc shows all' : '↑↓ follows one')];
    const notes = [this.isZoomed && 'zoomed', !pane.viewport.isFollowing && pane !== this.plan && 'end follows'].filter(
      Boolean,
    );
    return notes.length ? [muted(notes.join(' · '))] : [];
  }
}
