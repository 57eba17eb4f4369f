import type { Event, EventOf, Mode } from '../protocol/events.ts';
import type { BranchWork, StepWork } from '../protocol/run-events.ts';
import { activeSteps, assignedStep } from './run.ts';
import type { SessionState } from './state.ts';
import { isBusy } from './tree.ts';
import { workedBetween, workedMs, type Stopwatch } from './waiting.ts';

/** A time during which a worker had a step. */
export interface StepSpan {
  start: number;
  end?: number;
}

export interface StepRecord extends StepWork, Stopwatch {
  tries: number;
  /** Of the spans that have ended. */
  ms: number;
  spans: StepSpan[];
  /** The sequence number of the event by which it last landed. */
  landedAt?: number;
}

/** Over all its spans, the one under way included. */
export function stepWorkedMs(record: StepRecord, now: number): number {
  const span = record.spans.at(-1);
  return record.ms + (span && span.end === undefined ? workedBetween(record, span.start, now) : 0);
}

/** The fold of what each step took and left, and of the totals of a run over all its launches. */
export class RunRecord {
  branch?: string;
  onBranch: BranchWork = {};
  /** Whether the work on the branch was done in the sandbox. */
  wasConfined = false;
  /** The newest run of the plan: its turn, the mode that it began in, and the most steps that it had at work at once. */
  launch?: { turn?: string; mode?: Mode; startedAt: number; jobs: number };
  readonly steps = new Map<string, StepRecord>();
  /** Of the turns that have ended. */
  ms = 0;
  cost?: number;

  /** Call it before the state has folded the event. */
  apply(event: Event, state: SessionState): void {
    if (event.type === 'branch')
      Object.assign(this, {
        branch: event.name,
        onBranch: {},
        wasConfined: event.sandbox,
        cost: undefined,
        ...event.earlier,
      });
    else if (event.type === 'branch_work') {
      const { type: _type, seq: _seq, time: _time, ...work } = event;
      this.onBranch = { ...this.onBranch, ...work };
    } else if (event.type === 'plan') this.steps.clear();
    else if (event.type === 'turn' && !isBusy(event)) this.ms += state.turn ? workedMs(state.turn.node, event.time) : 0;
    else if (event.type === 'run' && event.move === 'START')
      this.launch = { turn: state.turn?.node.id, mode: state.mode, startedAt: event.time, jobs: 0 };
    else if (event.type === 'run' && event.step) this.move(this.of(event.step.id), event, state);
    else if (event.type === 'step_work') {
      const { type: _type, seq: _seq, time: _time, id, ...work } = event;
      // Work that is kept has left the branch, or never reached it.
      Object.assign(this.of(id), work.keptAt && !work.commit ? { commit: undefined } : {}, work);
      // The journals of the first releases say no more of the tip.
      if (work.commit && this.branch) this.onBranch.tip ??= work.commit;
    } else if (event.type === 'checkpoint' && event.stepId && !event.workspace && event.revisions.length) {
      const record = this.of(event.stepId);
      record.files = [...new Set([...(record.files ?? []), ...event.revisions.map(({ path }) => path)])];
    } else if (event.type === 'usage' && event.usage.cost !== undefined) {
      const id = assignedStep(state.run, event.agent) ?? state.tree.nodes.get(event.agent)?.stepId;
      for (const total of [this, ...(id ? [this.of(id)] : [])]) total.cost = (total.cost ?? 0) + event.usage.cost;
    }
  }

  private of(id: string): StepRecord {
    const record = this.steps.get(id) ?? { tries: 0, ms: 0, spans: [] };
    this.steps.set(id, record);
    return record;
  }

  private move(record: StepRecord, { move, time, seq }: EventOf<'run'>, { run }: SessionState): void {
    const span = record.spans.at(-1);
    if (move === 'ASSIGN') record.spans.push({ start: time });
    // Work that did not land is begun afresh, and its review was of that work.
    if (move === 'ASSIGN' && !record.commit) record.review = undefined;
    if (move === 'ASSIGN' && this.launch) this.launch.jobs = Math.max(this.launch.jobs, activeSteps(run).length + 1);
    if (move === 'MISS' || move === 'LAND') record.tries++;
    if (move === 'LAND') record.landedAt = seq;
    if (move === 'RELEASE' && span) [record.ms, record.waitedMs, span.end] = [stepWorkedMs(record, time), 0, time];
  }
}
