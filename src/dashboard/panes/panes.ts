import type { BlessedScreen } from '../../../widgets/element.ts';
import { CommandLog } from '../../../widgets/panes/command-log.ts';
import type { ListPane } from '../../../widgets/panes/list-pane.ts';
import { PaneGrid, type PaneName } from '../../../widgets/panes/pane-grid.ts';
import { PlanChecklist } from '../../../widgets/panes/plan-checklist.ts';
import { ReportPane } from '../../../widgets/panes/report-pane.ts';
import { StepsAtWork } from '../../../widgets/panes/steps-at-work.ts';
import { TextPane, type TextSource } from '../../../widgets/panes/text-pane.ts';
import { ToolTree } from '../../../widgets/panes/tool-tree.ts';
import type { Pointer } from '../../../widgets/terminal/keyboard.ts';
import { muted, type Line } from '../../../widgets/text/line.ts';
import type { TreeNode } from '../../session/tree.ts';
import type { PaneContext, Selection } from './context.ts';
import { LogPresenter } from './log-presenter.ts';
import { PlanPresenter } from './plan-presenter.ts';
import { ReportPresenter } from './report-presenter.ts';
import { TreePresenter } from './tree-presenter.ts';
import { WorkPresenter } from './work-presenter.ts';

type Pane = ListPane<unknown, Selection>;

const ORDER: PaneName[] = ['plan', 'work', 'tasks', 'log'];
const SEARCHED: PaneName[] = ['plan', 'tasks', 'log'];
const MOST_ROWS_MEASURED = 30;

/** The panes, and which has the focus. A sheet, such as the help, covers them all until it is closed. */
export class Panes {
  readonly plan: PlanChecklist<Selection>;
  readonly work: StepsAtWork<Selection>;
  readonly tasks: ToolTree<TreeNode, Selection>;
  readonly log: CommandLog<Selection>;
  readonly report: ReportPane;
  readonly reportPresenter: ReportPresenter;
  readonly grid: PaneGrid;
  sheet?: Pane;
  isZoomed = false;
  /** Once the user has folded or unfolded it. */
  private showsPlan?: boolean;
  /** What is being searched for. */
  query = '';
  /** A sheet that goes back to the report when it is closed. */
  private overReport?: Pane;
  /** The step that it shows. */
  private stepOnSheet?: string;
  private focus: PaneName = 'tasks';
  private showsWork = false;
  private readonly logPresenter: LogPresenter;

  constructor(
    private readonly screen: BlessedScreen,
    readonly context: PaneContext,
  ) {
    this.logPresenter = new LogPresenter(context);
    this.plan = new PlanChecklist(screen, new PlanPresenter(context));
    this.work = new StepsAtWork(screen, new WorkPresenter(context));
    this.tasks = new ToolTree(screen, new TreePresenter(context));
    this.log = new CommandLog(screen, this.logPresenter);
    this.reportPresenter = new ReportPresenter(context);
    this.report = new ReportPane(screen, this.reportPresenter);
    this.grid = new PaneGrid(screen, { plan: this.plan, work: this.work, tasks: this.tasks, log: this.log });
  }

  get focused(): Pane {
    return this.sheet ?? this[this.focus];
  }

  /** While steps are worked side by side, the one that the log shows and a message is for. */
  get selectedStep(): string | undefined {
    if (!this.showsWork) return undefined;
    return (this.focus === 'plan' ? this.plan : this.work).selected?.stepId;
  }

  /** Call before each frame. */
  update(hasModel: boolean): void {
    this.followRun();
    const { plan, tasks, log, focus, focused } = this;
    const { isWorking, record } = this.context.view.state;
    const alone = this.isZoomed || this.sheet ? focused : undefined;
    // The tree would repeat the calls of the steps at work, so it shows only while it has the focus.
    const workRows = this.showsWork && focus !== 'tasks' ? record.launch?.jobs : undefined;
    this.logPresenter.hasModel = hasModel;
    this.logPresenter.isBelowWork = !alone && workRows !== undefined;
    for (const pane of [...ORDER.map((name) => this[name]), focused]) {
      pane.isFocused = pane === focused;
      pane.query = this.query;
      pane.aside = this.asideOf(pane);
    }
    const isBeingRead = !plan.viewport.isFollowing || !tasks.viewport.isFollowing || tasks.tree.isAllExpanded;
    const isFinished = !isWorking && !plan.hasOpenSteps && !isBeingRead;
    const logRows = isFinished ? log.rowsOfTurn(MOST_ROWS_MEASURED) : undefined;
    this.grid.arrange({ showsPlan: plan.hasItems && this.showsPlan, focus, alone, workRows, logRows });
  }

  /** Selects the first call that was made for a step. False if there is none. */
  showCallsOf(stepId: string): boolean {
    const { nodes } = this.context.view.state.tree;
    const calls = [...nodes.values()].filter((node) => (node.stepId ?? node.taskId) === stepId);
    this.tasks.showNodes(calls);
    if (calls.length) this.focusOn('tasks');
    return calls.length > 0;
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

  /** In the report of a branch that is at rest: the selected step, or the one on the sheet. A message is a reply to it. */
  get stepInReview(): string | undefined {
    const { isWorking, record } = this.context.view.state;
    if (!this.isReviewing || isWorking || !record.branch) return undefined;
    return this.sheet === this.report ? this.report.selected?.reportedStep : this.stepOnSheet;
  }

  /** Covers the panes with a text. One that is opened from the report goes back to it. */
  showText(source: TextSource, isFromReport = false, step?: string): void {
    this.stepOnSheet = step;
    const sheet = new TextPane(this.screen, source);
    this.overReport = isFromReport ? sheet : undefined;
    this.sheet = sheet;
  }

  toggleText(source: TextSource): void {
    if (this.sheet?.name === source.name) this.sheet = undefined;
    else this.showText(source);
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
    this.showsPlan ||= undefined;
    if (!this.plan.viewport.cursor) this.plan.viewport.move(1);
  }

  moveFocus(direction: 1 | -1): void {
    const names = ORDER.filter((name) => (name === 'plan' ? this.plan.hasItems : name !== 'work' || this.showsWork));
    this.sheet = undefined;
    this.focusOn(names.at((names.indexOf(this.focus) + direction) % names.length) ?? 'tasks');
  }

  foldPlan(): void {
    if (this.focus === 'plan') this.focusOn(this.showsWork ? 'work' : 'tasks');
    this.showsPlan = !(this.showsPlan ?? (this.grid.showsPlan || !this.showsWork));
  }

  expandAll(isExpanded = !this.tasks.tree.isAllExpanded): void {
    this.tasks.tree.setAll(isExpanded);
    this.log.setAll(isExpanded);
  }

  arrangeLike({ focus, showsWork, isZoomed, showsPlan, tasks }: Panes): void {
    Object.assign(this, { focus, showsWork, isZoomed, showsPlan });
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
    const name = ORDER.find((each) => this[each].covers(at));
    const pane = this.sheet?.covers(at) ? this.sheet : name && this[name];
    if (!pane) return false;
    if (wheel) pane.viewport.scroll(wheel);
    else {
      pane.click(at.y);
      if (name && (name !== 'plan' || this.plan.hasItems)) this.focusOn(name);
    }
    return true;
  }

  /** The steps at work take the focus when they appear, unless the user is elsewhere. */
  private followRun(): void {
    const { isSideBySide } = this.context.view.state;
    if (isSideBySide !== this.showsWork) {
      this.showsWork = isSideBySide;
      this.work.viewport.follow();
      if (this.focus === 'work') this.focus = 'tasks';
      else if (isSideBySide && this.focus === 'tasks' && this.tasks.viewport.isFollowing) this.focus = 'work';
    }
    const step = this.selectedStep;
    if (step !== this.logPresenter.step) this.log.viewport.follow();
    this.logPresenter.step = step;
  }

  private asideOf(pane: Pane): Line {
    if (pane === this.overReport) return [muted('esc goes back')];
    if (pane === this.sheet) return [muted('esc closes')];
    if (pane === this.work && !this.isZoomed) return [muted(this.selectedStep ? 'esc shows all' : '↑↓ follows one')];
    const notes = [this.isZoomed && 'zoomed', !pane.viewport.isFollowing && pane !== this.plan && 'end follows'].filter(
      Boolean,
    );
    return notes.length ? [muted(notes.join(' · '))] : [];
  }
}
