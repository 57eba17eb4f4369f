import { gauge } from '../../../widgets/gauge.ts';
import {
  blank,
  clip,
  muted,
  restyle,
  span,
  spread,
  widthOf,
  type Line,
  type Span,
} from '../../../widgets/text/line.ts';
import { inlineMarkdown } from '../../../widgets/text/markdown.ts';
import { FLAGS, PLAIN, THEME, bold } from '../../../widgets/text/style.ts';
import { indent, wrap } from '../../../widgets/text/wrap.ts';
import type { Plan, PlanStatus, Step, Task } from '../../plan/model.ts';
import { activeItem, tally, type Tally } from '../../plan/queries.ts';
import { AS_NODE_STATUS } from '../../session/wording.ts';
import { oneLine } from '../../text/sanitise.ts';
import { STATUS_STYLES, statusMark } from '../marks.ts';
import { LineCache, Pane, type ItemContent, type PaneContext } from './pane.ts';

const PHASE_STYLES = { PLAN: THEME.muted, DO: THEME.active, CHECK: THEME.accent, ACT: THEME.attention };
const MAX_STEP_LINES = 3;
const MAX_TEXT_LENGTH = 1000;

/** Three cells. One tick is a claim; two mean that the check passed. */
function planMark(status: PlanStatus, isVerified: boolean): Span[] {
  return isVerified ? [span('✓✓ ', bold(THEME.good))] : [statusMark(AS_NODE_STATUS[status]), blank(1)];
}

function phaseOf({ status, phase }: Task): Line {
  if (status === 'COMPLETED') return [];
  const hasStopped = status === 'BLOCKED' || (status === 'FAILED' && phase === 'DO');
  return [
    hasStopped ? span(status.toLowerCase(), STATUS_STYLES[AS_NODE_STATUS[status]]) : span(phase, PHASE_STYLES[phase]),
  ];
}

/** If the title doesn't fit, the gauge is dropped, and then the phase of a task that has not begun. */
function taskRows(task: Task, width: number, showsGauge: boolean): Line[] {
  const { id, title, status, phase, steps } = task;
  const { done, total } = tally([task]);
  const start = [...planMark(status, steps.length > 0 && steps.every(({ verified }) => verified)), muted(`${id} `)];
  const name = inlineMarkdown(oneLine(title, MAX_TEXT_LENGTH), status === 'COMPLETED' ? PLAIN : bold());
  const count = steps.length ? [muted(` (${done}/${total})`)] : [];
  const word = phaseOf(task);
  const hasGauge = showsGauge && steps.length > 1 && status !== 'COMPLETED';
  const right = [...(hasGauge ? [...gauge(done / total, 5, THEME.good), blank(1)] : []), ...word];
  const room = Math.max(8, width - widthOf(start));
  const fitting = [right, word, ...(phase === 'PLAN' ? [[]] : [])].find(
    (end) => widthOf([...name, ...count, ...end]) + (end.length && 2) <= room,
  );
  if (fitting) return indent([spread([...name, ...count], fitting, room)], start);
  if (widthOf([...name, ...count]) <= room) return indent([[...name, ...count], spread([], right, room)], start);
  const [first = [], ...rest] = wrap(name, room);
  const tail = [...count, ...(word.length ? [blank(2), ...word] : [])];
  return indent([first, [...clip(rest.flat(), room - widthOf(tail)), ...tail]], start);
}

/** `isWhole` shows all of a step, for when it is selected. */
function stepRows(step: Step, width: number, isWhole: boolean): Line[] {
  const { status, verified, description, run, check, notes } = step;
  const room = Math.max(8, width - 5);
  const text = inlineMarkdown(oneLine(description, MAX_TEXT_LENGTH), status === 'FAILED' ? THEME.bad : PLAIN);
  const isPast = status === 'COMPLETED' || status === 'BLOCKED';
  const lines = wrap(isPast ? restyle(text, (style) => (style & ~FLAGS.bold) | FLAGS.dim) : text, room);
  const shown = isWhole
    ? lines
    : [...lines.slice(0, MAX_STEP_LINES - 1), clip(lines.slice(MAX_STEP_LINES - 1).flat(), room)];
  const commands = isPast && !isWhole ? [] : [run && `run: ${run}`, check && `check: ${check}`];
  const extras = [...commands, ...(isWhole ? notes.map((note) => `• ${note}`) : [])].flatMap((extra) => {
    if (!extra) return [];
    return isWhole ? wrap([muted(oneLine(extra, MAX_TEXT_LENGTH))], room) : [clip([muted(oneLine(extra))], room)];
  });
  return indent(
    [...shown.filter((line, index) => !index || line.length), ...extras],
    [blank(2), ...planMark(status, verified)],
  );
}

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
    return task ? this.drawn.linesFor(id, [task, width], () => taskRows(task, width, showsGauge)) : [[]];
  }

  contentOf(id: string): ItemContent {
    const { task, step } = this.index.entries.get(id) ?? {};
    if (!step) return { text: task?.title ?? '', stepId: task?.steps.length ? undefined : id };
    const { description, run, check, notes, codeFileLinks } = step;
    const text = [description, run && `run: ${run}`, check && `check: ${check}`, ...notes].filter(Boolean).join('\n');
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
