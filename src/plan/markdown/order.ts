// Puts the written order into a draft, and says what is wrong with it.
import type { DraftStep, DraftTask } from '../draft.ts';
import { PlanGraph, type Circle } from '../graph.ts';
import { loadPlan } from '../load.ts';
import { ownNumberOf } from '../title.ts';
import { labelsDependedOn } from '../waits.ts';
import type { Block } from './blocks.ts';
import type { AfterField } from './fields.ts';
import type { StepReader } from './steps.ts';
import type { Warning } from './warnings.ts';

/** The numbers in each wave of `{"waves": [{"tasks": ["1.1"]}]}`, or undefined if the text is not that. */
function wavesIn(json: string): string[][] | undefined {
  try {
    const { waves } = JSON.parse(json) as { waves: (unknown[] | { tasks: unknown[] })[] };
    return waves.map((wave) => (Array.isArray(wave) ? wave : wave.tasks).map(String));
  } catch {
    return undefined;
  }
}

class OrderReader {
  readonly warnings: Warning[] = [];
  readonly errors: Warning[] = [];
  /** Tasks and steps by the ids that they will get. */
  private readonly items = new Map<string, DraftStep | DraftTask>();
  private byNumber?: Map<string | undefined, DraftStep | DraftTask>;

  constructor(
    private readonly tasks: DraftTask[],
    private readonly reader: StepReader,
  ) {
    for (const [index, task] of tasks.entries()) {
      this.items.set(`${index + 1}`, task);
      for (const [place, step] of task.steps.entries()) this.items.set(`${index + 1}.${place + 1}`, step);
    }
  }

  /** The items by the numbers that the file gives them, where it does. Most plans never ask. */
  private get numbered(): Map<string | undefined, DraftStep | DraftTask> {
    const numberOf = (item: DraftStep): string | undefined =>
      ownNumberOf(item.text) ?? this.reader.ownNumbers.get(item);
    return (this.byNumber ??= new Map([...this.items.values()].reverse().map((item) => [numberOf(item), item])));
  }

  readAfter(): void {
    const all = [...this.reader.afterFields];
    const rejected = new Set<AfterField>();
    const reject = (step: DraftStep, field: AfterField, text: string): void => {
      if (rejected.has(field)) return;
      rejected.add(field);
      step.notes?.push(field.note);
      if (field.isStrict) this.errors.push({ line: field.line, text: `${text}. Correct this "after:".` });
      else this.warnings.push({ line: field.line, text: `${text}, so this is read as a note.` });
    };
    const apply = (isWanted: (field: AfterField) => boolean): void => {
      for (const [step, fields] of all) {
        const kept = fields.filter((field) => !rejected.has(field) && isWanted(field));
        step.after = kept.length ? [...new Set(kept.flatMap(({ ids }) => ids))] : null;
      }
    };
    for (const [step, fields] of all) {
      for (const field of fields) {
        const unknown = field.ids.find((id) => !this.items.has(id));
        if (unknown) reject(step, field, `there is no step or task ${unknown}`);
        else this.warnOfOtherNumbering(field);
      }
    }
    // The strict ones come first, so that none is blamed for a circle that a mere note closes.
    for (const isStrict of [true, false]) {
      if (!all.some(([, fields]) => fields.some((field) => field.isStrict === isStrict))) continue;
      apply((field) => field.isStrict || !isStrict);
      for (const { id, through = '' } of this.circles('after')) {
        const step = this.items.get(id);
        const fields = (step && this.reader.afterFields.get(step)) ?? [];
        const field = fields.find((each) => each.isStrict === isStrict && each.ids.includes(through));
        if (step && field) reject(step, field, `step ${id} would wait for itself, by way of ${through}`);
      }
    }
    apply(() => true);
  }

  readWaves(fence: Block & { kind: 'fence' }): void {
    const warn = (text: string): number => this.warnings.push({ line: fence.line, text });
    const waves = wavesIn(fence.content);
    if (!waves) return void warn('these waves are not valid JSON with "tasks" in each, so they give no order.');
    for (const [wave, numbers] of waves.entries()) {
      for (const number of numbers) {
        const byId = this.items.get(number);
        const item = this.numbered.get(number) ?? (byId && !ownNumberOf(byId.text) ? byId : undefined);
        if (!item) warn(`these waves name ${number}, and no step has that number.`);
        else if ('steps' in item && item.steps.length) for (const step of item.steps) step.wave ??= wave;
        else item.wave = wave;
      }
    }
  }

  checkDependencies(): void {
    const items = [...this.items.values()].filter((item) => !('steps' in item && item.steps.length));
    const labels = new Set(items.map(({ text }) => ownNumberOf(text)));
    const named = items.flatMap(({ text, line = 0 }) => labelsDependedOn(text).map((label) => ({ label, line })));
    for (const { label, line } of named.filter((each) => !labels.has(each.label))) {
      this.warnings.push({ line, text: `no step is labelled ${label}, so this one doesn't wait for it.` });
    }
    if (!named.length && !items.some(({ wave }) => typeof wave === 'number')) return;
    for (const { id, through = 'the wave before' } of this.circles('depends').filter(({ isCut }) => isCut)) {
      const text = `step ${id} would wait for itself, by way of ${through}, so it doesn't wait for that.`;
      this.warnings.push({ line: this.items.get(id)?.line ?? 0, text });
    }
  }

  private warnOfOtherNumbering({ ids, line }: AfterField): void {
    const id = ids.find((each) => this.numbered.has(each) && this.numbered.get(each) !== this.items.get(each));
    if (id === undefined) return;
    const text = `${id} is the id of "${this.items.get(id)?.text}", and not what the file numbers so. "wilk plan show" lists the ids.`;
    this.warnings.push({ line, text });
  }

  private circles(reason: Circle['reason']): Circle[] {
    return new PlanGraph(loadPlan({ tasks: this.tasks }, 0)).circles.filter((circle) => circle.reason === reason);
  }
}

export function readOrder(
  tasks: DraftTask[],
  blocks: readonly Block[],
  reader: StepReader,
): { warnings: Warning[]; errors: Warning[] } {
  const order = new OrderReader(tasks, reader);
  const fence = blocks.findLast((block) => block.kind === 'fence' && /^\s*\{\s*"waves"\s*:/.test(block.content));
  order.readAfter();
  if (fence?.kind === 'fence') order.readWaves(fence);
  order.checkDependencies();
  return order;
}
