// What each step waits for, going by what is written, with circles still in it.
import { stepsOf } from './items.ts';
import type { Plan, Step } from './model.ts';
import { ownNumberOf } from './title.ts';

/** Why one thing waits for another, the strongest first. In a circle, a weaker reason gives way. */
export const REASONS = ['group', 'after', 'depends', 'same task', 'earlier task'] as const;
export type Reason = (typeof REASONS)[number];

/** `from` and `to` index the steps. Higher numbers are groups, which keep a wide wave from taking n² edges. */
export interface Wait {
  from: number;
  to: number;
  reason: Reason;
}

const PARALLEL = /(?:^|[\s*\]])(?:\[P\]|\(P\))(?![^\s*[])/;
const DEPENDS = /\bdepends on:?\s+((?:T\d+[a-z]?\b(?:\s*(?:[,&+/–-]|and\b|,\s*and\b)\s*)?)+)/gi;
const LONGEST_RANGE = 100;

/** The labels in "depends on T012, T013" or "depends on T012-T015". */
export function labelsDependedOn(text: string): string[] {
  return [...text.matchAll(DEPENDS)].flatMap(([, list = '']) =>
    [...list.matchAll(/T(\d+)\s*[–-]\s*T(\d+)|T\d+[a-z]?\b/gi)].flatMap(([label, first, last]) => {
      if (!first || !last) return [`T${label.slice(1)}`];
      const length = Math.min(Number(last) - Number(first) + 1, LONGEST_RANGE);
      return Array.from({ length }, (_, index) => `T${String(Number(first) + index).padStart(first.length, '0')}`);
    }),
  );
}

/** A task's steps, with neighbours that are tagged `[P]` together, and so those that are for a person. */
function batchesOf(steps: readonly Step[]): Step[][] {
  const batches: Step[][] = [];
  let open: 'parallel' | 'manual' | undefined;
  for (const step of steps) {
    const kind = PARALLEL.test(step.description) ? 'parallel' : step.isManual ? 'manual' : undefined;
    if (kind && kind === open) batches.at(-1)?.push(step);
    else batches.push([step]);
    open = kind;
  }
  return batches;
}

export class Waits {
  readonly steps: Step[];
  readonly all: Wait[] = [];
  /** Of steps and groups together. */
  count: number;
  private readonly indexes: Map<string, number>;
  private readonly labels = new Map<string | undefined, number>();
  private readonly taskGroups = new Map<string, number>();
  /** For each wave, the group of the one before it. */
  private readonly wavesBefore = new Map<number, number>();

  constructor({ tasks }: Plan) {
    const byTask = tasks.map(stepsOf);
    this.steps = byTask.flat();
    this.count = this.steps.length;
    this.indexes = new Map(this.steps.map(({ id }, index) => [id, index]));
    const named = new Set(this.steps.flatMap(({ after = [] }) => after));
    for (const { id, steps } of tasks) if (steps.length && named.has(id)) this.taskGroups.set(id, this.group(steps));
    for (const [index, { description }] of [...this.steps.entries()].reverse()) {
      this.labels.set(ownNumberOf(description), index);
    }
    this.groupWaves();

    let before: Step[] = [];
    for (const steps of byTask) {
      for (const [place, batch] of batchesOf(steps).entries()) {
        this.addBatch(batch, before, place ? 'same task' : 'earlier task');
        before = batch;
      }
      // The steps of a wave end in no order, so Kiro's checkpoints have to wait for them all.
      if (steps.some(({ wave }) => wave !== undefined)) before = steps;
    }
  }

  private indexOf({ id }: Step): number {
    return this.indexes.get(id) ?? 0;
  }

  private group(members: readonly Step[]): number {
    for (const step of members) this.all.push({ from: this.count, to: this.indexOf(step), reason: 'group' });
    return this.count++;
  }

  private groupWaves(): void {
    const waves = new Map<number, Step[]>();
    for (const step of this.steps) {
      if (step.wave !== undefined && !waves.get(step.wave)?.push(step)) waves.set(step.wave, [step]);
    }
    let before: Step[] = [];
    for (const [wave, steps] of [...waves].sort(([a], [b]) => a - b)) {
      this.wavesBefore.set(wave, this.group(before));
      before = steps;
    }
  }

  private written(step: Step): Wait[] {
    const { after, wave = -1, description } = step;
    const waits = (targets: (number | undefined)[], reason: Reason): Wait[] =>
      targets.flatMap((to) => (to === undefined ? [] : [{ from: this.indexOf(step), to, reason }]));
    const named = after?.map((id) => this.taskGroups.get(id) ?? this.indexes.get(id));
    const labelled = labelsDependedOn(description).map((label) => this.labels.get(label));
    return [
      ...(named ? waits(named, 'after') : waits([this.wavesBefore.get(wave)], 'depends')),
      ...waits(labelled, 'depends'),
    ];
  }

  private addBatch(batch: readonly Step[], before: readonly Step[], reason: Reason): void {
    const isImplied = ({ after, wave }: Step): boolean => !after && wave === undefined;
    const [first] = batch;
    if (!first) return;
    for (const step of batch) for (const wait of this.written(step)) this.all.push(wait);
    const start = batch.length > 1 ? this.count++ : this.indexOf(first);
    if (isImplied(first)) for (const step of before) this.all.push({ from: start, to: this.indexOf(step), reason });
    if (batch.length === 1) return;
    for (const { to } of this.written(first)) this.all.push({ from: start, to, reason: 'same task' });
    for (const step of batch.filter(isImplied)) this.all.push({ from: this.indexOf(step), to: start, reason: 'group' });
  }
}
