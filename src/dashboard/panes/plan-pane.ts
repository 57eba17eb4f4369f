import { gauge } from '../../../widgets/gauge.ts';
import { blank, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import type { Plan, Step, Task } from '../../plan/model.ts';
import { activeItem, tally, type Tally } from '../../plan/queries.ts';
import { oneLine } from '../../text/sanitise.ts';
import { Pane, type PaneContext, type Subject } from './pane.ts';
import { stepRows, taskRows } from './plan-rows.ts';
import { Recent } from './recent.ts';

interface Entry {
  task: Task;
  step?: Step;
  position: number;
}

/** A plan laid flat, once for each change to it. */
interface Index {
  plan?: Plan;
  ids: string[];
  entries: Map<string, Entry>;
  counts: Tally;
  active?: string;
}

function layFlat(plan?: Plan): Index {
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
    active: (active?.step ?? active?.task)?.id,
  };
}

/** The checklist. Its items are the ids of tasks and steps, so the cursor keeps its place when the plan changes. */
export class PlanPane extends Pane<string> {
  readonly name = 'Plan';
  /** Whether it has only its title row. */
  isStrip = false;
  private known = layFlat();
  private readonly drawn = new Recent<string>();

  constructor(private readonly context: PaneContext) {
    super();
  }

  private get index(): Index {
    const { plan } = this.context.view.state;
    if (plan !== this.known.plan) this.known = layFlat(plan);
    return this.known;
  }

  get hasItems(): boolean {
    return this.index.ids.length > 0;
  }

  override status(width: number): Line {
    const { counts, entries, active = '' } = this.index;
    if (!counts.total) return [muted('none yet')];
    const bar = this.context.settings['tasks.show_progress']
      ? [...gauge(counts.done / counts.total, Math.max(5, Math.min(14, width - 28)), THEME.good), blank(1)]
      : [];
    const failed = counts.failed ? [span(` ✗ ${counts.failed}`, THEME.bad)] : [];
    const current = this.isStrip ? entries.get(active) : undefined;
    const doing = current ? [muted(' · '), span(oneLine(current.step?.description ?? current.task.title))] : [];
    return [...bar, span(`${counts.done}/${counts.total}`), ...failed, ...doing];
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
    const { task, step } = this.index.entries.get(id) ?? {};
    const isSelected = id === this.viewport.cursor?.item;
    if (step) return this.drawn.linesFor(id, [step, width, isSelected], () => stepRows(step, width, isSelected));
    const showsGauge = this.context.settings['tasks.show_progress'];
    return task ? this.drawn.linesFor(id, [task, width], () => taskRows(task, { width, showsGauge })) : [[]];
  }

  subjectOf(id: string): Subject {
    const { task, step } = this.index.entries.get(id) ?? {};
    if (!step) return { text: task?.title ?? '', stepId: task?.steps.length ? undefined : id };
    const { description, run, check, notes, codeFileLinks } = step;
    const text = [description, run && `run: ${run}`, check && `check: ${check}`, ...notes].filter(Boolean).join('\n');
    return { text, stepId: id, file: codeFileLinks[0]?.filePath };
  }

  protected everything(): string[] {
    return [...this.index.ids];
  }

  protected override isExpandable(): boolean {
    return true;
  }

  protected override toggle(id: string): void {
    const task = this.index.entries.get(id)?.task;
    if (task) this.chosen.set(task.id, !this.isOpen(task));
  }

  protected override reveal(id: string): void {
    if (this.resolve(id) !== id) this.toggle(id);
  }

  /** Finished tasks close by themselves once the plan is longer than the pane, unless the cursor is in them. */
  private isOpen({ id, status }: Task): boolean {
    const { ids, entries } = this.index;
    const holdsCursor = (): boolean => {
      const entry = entries.get(this.viewport.cursor?.item ?? '');
      return entry?.step !== undefined && entry.task.id === id;
    };
    return this.chosen.get(id) ?? (status !== 'COMPLETED' || ids.length <= this.viewport.height || holdsCursor());
  }
}
