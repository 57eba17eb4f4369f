import { gauge } from '../../../widgets/gauge.ts';
import { blank, muted, span, widthOf, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import type { Plan, Step, Task } from '../../plan/model.ts';
import { activeItem, tally, type Tally } from '../../plan/queries.ts';
import { displayTitle } from '../../plan/title.ts';
import { MARK_STYLES } from '../../report/mark-styles.ts';
import { STEP_MARKS, countMarks, markOfStep, markOfTask } from '../../session/step-marks.ts';
import type { MarkCounts, StepMark } from '../../session/step-marks.ts';
import { oneLine } from '../../text/sanitise.ts';
import { LineCache, Pane, type ItemContent, type PaneContext } from './pane.ts';
import { stepRows, taskRows } from './plan-rows.ts';

/** What the pane's name and frame take of its title row. */
const TITLE_CELLS = 10;
const TROUBLES = ['failed', 'broken', 'tests_changed'] as const;

interface Entry {
  task: Task;
  step?: Step;
  position: number;
}

/** A plan's items as a flat list, rebuilt when the plan changes. */
interface Index {
  plan?: Plan;
  ids: string[];
  entries: Map<string, Entry>;
  counts: Tally;
  marks: MarkCounts;
  active?: string;
}

function indexPlan(plan?: Plan): Index {
  const entries = new Map<string, Entry>();
  for (const task of plan?.tasks ?? []) {
    for (const step of [undefined, ...task.steps])
      entries.set((step ?? task).id, { task, step, position: entries.size });
  }
  const active = plan && activeItem(plan);
  return {
    plan,
    entries,
    ids: [...entries.keys()],
    counts: tally(plan?.tasks ?? []),
    marks: plan ? countMarks(plan) : {},
    active: (active?.step ?? active?.task)?.id,
  };
}

/** The checklist. Its items are the ids of tasks and steps, so the cursor keeps its place when the plan changes. */
export class PlanPane extends Pane<string> {
  readonly name = 'Plan';
  /** Whether it has only its title row. */
  isStrip = false;
  private cached = indexPlan();
  private readonly drawn = new LineCache<string>();

  constructor(private readonly context: PaneContext) {
    super();
  }

  private get index(): Index {
    const { plan } = this.context.view.state;
    if (plan !== this.cached.plan) this.cached = indexPlan(plan);
    return this.cached;
  }

  get hasItems(): boolean {
    return this.index.ids.length > 0;
  }

  get hasOpenSteps(): boolean {
    return this.index.counts.done < this.index.counts.total;
  }

  override status(width: number): Line {
    const { counts, marks, entries, active = '' } = this.index;
    if (!counts.total) return [muted('none yet')];
    const troubles = TROUBLES.flatMap((mark) =>
      marks[mark] ? span(` ${STEP_MARKS[mark].symbol} ${marks[mark]}`, MARK_STYLES[mark]) : [],
    );
    const figures = (proved: string): Line => [
      span(`${counts.done}/${counts.total}`),
      ...(counts.done ? [span(proved, counts.proved ? THEME.good : THEME.muted)] : []),
      ...troubles,
    ];
    const inWords = figures(` ${counts.proved} proved`);
    const shown = widthOf(inWords) + TITLE_CELLS <= width ? inWords : figures(` ✓✓ ${counts.proved}`);
    const cells = Math.min(14, width - TITLE_CELLS - widthOf(shown) - 1);
    const hasGauge = this.context.settings['tasks.show_progress'] && cells >= 4;
    const bar = hasGauge ? [...gauge(counts.done / counts.total, cells, THEME.good), blank(1)] : [];
    const current = this.isStrip && !this.context.view.state.isSideBySide ? entries.get(active) : undefined;
    const doing = current ? [muted(' · '), span(oneLine(displayTitle(current.step ?? current.task)))] : [];
    return [...bar, ...shown, ...doing];
  }

  override followed(): string | undefined {
    const { active, ids } = this.index;
    return this.resolve(active ?? ids[0] ?? '');
  }

  neighbour(id: string | undefined, direction: 1 | -1): string | undefined {
    const { ids, entries } = this.index;
    const entry = entries.get(id ?? '');
    if (!entry) return this.resolve(ids.at(direction > 0 ? 0 : -1) ?? '');
    const skipped = direction > 0 && !entry.step && !this.isOpen(entry.task) ? entry.task.steps.length : 0;
    return this.resolve(ids[entry.position + direction + skipped] ?? '');
  }

  resolve(id: string): string | undefined {
    const entry = this.index.entries.get(id);
    return entry && (this.isOpen(entry.task) ? id : entry.task.id);
  }

  rows(id: string): Line[] {
    const { width } = this;
    const { plan, entries } = this.index;
    const { task, step } = entries.get(id) ?? {};
    if (!plan || !task) return [[]];
    const recorded = step ? markOfStep(plan, step) : markOfTask(plan, task);
    const mark: StepMark = recorded === 'todo' && this.isInHand(id) ? 'working' : recorded;
    const isSelected = id === this.viewport.cursor?.item;
    return this.drawn.linesFor(id, [step ?? task, mark, width, isSelected], () =>
      step
        ? stepRows(step, mark, width, isSelected)
        : taskRows(task, mark, width, this.context.settings['tasks.show_progress']),
    );
  }

  contentOf(id: string): ItemContent {
    const { task, step } = this.index.entries.get(id) ?? {};
    if (!step) return { text: task ? displayTitle(task) : '', stepId: task?.steps.length ? undefined : id };
    const { run, check, notes, codeFileLinks } = step;
    const commands = [run && `run: ${run}`, check && `check: ${check}`];
    const text = [displayTitle(step), ...commands, ...notes].filter(Boolean).join('\n');
    return { text, stepId: id, file: codeFileLinks[0]?.filePath };
  }

  protected allItems(): string[] {
    return [...this.index.ids];
  }

  protected override isExpandable(): boolean {
    return true;
  }

  protected override toggle(id: string): void {
    const task = this.index.entries.get(id)?.task;
    if (task) this.toggled.set(task.id, !this.isOpen(task));
  }

  protected override reveal(id: string): void {
    if (this.resolve(id) !== id) this.toggle(id);
  }

  /** A model seldom marks the start of a step in its own plan, so its work counts towards the first open one. */
  private isInHand(id: string): boolean {
    const { plan, entries, active = '' } = this.index;
    const { isWorking, turn, tree } = this.context.view.state;
    const taskId = entries.get(active)?.task.id;
    if (!isWorking || plan?.source || (id !== active && id !== taskId)) return false;
    return turn?.touchedPlan === true || [...tree.unfinished].some((node) => node.taskId === taskId);
  }

  /** Finished tasks close by themselves once the plan is longer than the pane, unless the cursor is in them. */
  private isOpen({ id, status }: Task): boolean {
    const { ids, entries } = this.index;
    const holdsCursor = (): boolean => {
      const entry = entries.get(this.viewport.cursor?.item ?? '');
      return entry?.step !== undefined && entry.task.id === id;
    };
    return this.toggled.get(id) ?? (status !== 'COMPLETED' || ids.length <= this.viewport.height || holdsCursor());
  }
}
