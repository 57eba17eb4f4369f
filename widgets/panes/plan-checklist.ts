import { oneLine } from '../../src/text/sanitise.ts';
import type { BlessedScreen } from '../element.ts';
import { gauge } from '../gauge.ts';
import { RecentCache } from '../recent-cache.ts';
import { blank, muted, span, widthOf, type Line } from '../text/line.ts';
import { THEME } from '../text/style.ts';
import { stepLines, taskLines, type StepRow, type TaskRow } from './checklist-rows.ts';
import { ListPane, type ItemFacts } from './list-pane.ts';

export interface OutlineTask {
  id: string;
  isDone: boolean;
  stepCount: number;
}

export interface ChecklistOutline {
  /** Each task's id, followed by its steps'. */
  ids: string[];
  /** For each id, its place in `ids`, and the task that it is or belongs to. */
  places: ReadonlyMap<string, { position: number; task: OutlineTask }>;
  activeId?: string;
  counts: { done: number; proved: number; total: number };
  /** The marks that need attention, each with its count. */
  troubles: Line;
}

export interface ChecklistSource<Facts> {
  readonly outline: ChecklistOutline;
  readonly showsGauges: boolean;
  /** What the checklist says is being done, when it is folded to a strip. */
  readonly activeTitle: string | undefined;
  /** The same object for as long as the row is unchanged. */
  row(id: string): TaskRow | StepRow | undefined;
  factsOf(id: string): Facts;
}

/** What the pane's name and frame take of its title row. */
const TITLE_CELLS = 10;

/** Tasks and their steps. Its items are their ids, so the cursor keeps its place when the plan changes. */
export class PlanChecklist<Facts extends ItemFacts> extends ListPane<string, Facts> {
  readonly name = 'Plan';
  private readonly drawn = new RecentCache<string, Line[]>();

  constructor(
    screen: BlessedScreen,
    private readonly source: ChecklistSource<Facts>,
  ) {
    super(screen);
  }

  get hasItems(): boolean {
    return this.source.outline.ids.length > 0;
  }

  get hasOpenSteps(): boolean {
    const { done, total } = this.source.outline.counts;
    return done < total;
  }

  override render(): void {
    if (!this.layOut()) return;
    const isStrip = this.inner.height === 0;
    const doing = isStrip ? this.source.activeTitle : undefined;
    this.writeList(this.visibleLines(), [...this.progress(), ...(doing ? [muted(' · '), span(oneLine(doing))] : [])]);
  }

  override followed(): string | undefined {
    const { activeId, ids } = this.source.outline;
    return this.resolve(activeId ?? ids[0] ?? '');
  }

  neighbour(id: string | undefined, direction: 1 | -1): string | undefined {
    const { ids, places } = this.source.outline;
    const place = places.get(id ?? '');
    if (!place) return this.resolve(ids.at(direction > 0 ? 0 : -1) ?? '');
    const { position, task } = place;
    const skipped = direction > 0 && id === task.id && !this.isOpen(task) ? task.stepCount : 0;
    return this.resolve(ids[position + direction + skipped] ?? '');
  }

  resolve(id: string): string | undefined {
    const task = this.taskOf(id);
    return task && (this.isOpen(task) ? id : task.id);
  }

  rows(id: string): Line[] {
    const { width } = this.inner;
    const row = this.source.row(id);
    if (!row) return [[]];
    const isSelected = id === this.viewport.cursor?.item;
    return this.drawn.get(id, [row, width, isSelected], () =>
      row.kind === 'step' ? stepLines(row, width, isSelected) : taskLines(row, width, this.source.showsGauges),
    );
  }

  protected factsOf(id: string): Facts {
    return this.source.factsOf(id);
  }

  protected allItems(): string[] {
    return [...this.source.outline.ids];
  }

  protected override isExpandable(): boolean {
    return true;
  }

  protected override toggleItem(id: string): void {
    const task = this.taskOf(id);
    if (task) this.toggled.set(task.id, !this.isOpen(task));
  }

  protected override reveal(id: string): void {
    if (this.resolve(id) !== id) this.toggleItem(id);
  }

  /** The title's gauge and figures. On a narrow pane the words give way first, and then the gauge. */
  private progress(): Line {
    const { counts, troubles } = this.source.outline;
    if (!counts.total) return [muted('none yet')];
    const figures = (proved: string): Line => [
      span(`${counts.done}/${counts.total}`),
      ...(counts.done ? [span(proved, counts.proved ? THEME.good : THEME.muted)] : []),
      ...troubles,
    ];
    const room = this.outerWidth - TITLE_CELLS;
    const inWords = figures(` ${counts.proved} proved`);
    const shown = widthOf(inWords) <= room ? inWords : figures(` ✓✓ ${counts.proved}`);
    const cells = Math.min(14, room - widthOf(shown) - 1);
    const hasGauge = this.source.showsGauges && cells >= 4;
    return hasGauge ? [...gauge(counts.done / counts.total, cells, THEME.good), blank(1), ...shown] : shown;
  }

  private taskOf(id = ''): OutlineTask | undefined {
    return this.source.outline.places.get(id)?.task;
  }

  /** Finished tasks close by themselves once the plan is longer than the pane, unless the cursor is in them. */
  private isOpen({ id, isDone }: OutlineTask): boolean {
    const selected = this.viewport.cursor?.item;
    const holdsCursor = selected !== id && this.taskOf(selected)?.id === id;
    return this.toggled.get(id) ?? (!isDone || this.source.outline.ids.length <= this.viewport.height || holdsCursor);
  }
}
