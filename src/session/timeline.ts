import { stepsOf } from '../plan/items.ts';
import { displayTitle } from '../plan/title.ts';
import type { SessionState } from './state.ts';
import { markOfStep, type StepMark } from './step-marks.ts';

/** One go at a step, in milliseconds from the start of the run. */
export interface TimelineBar {
  id: string;
  title: string;
  mark: StepMark;
  from: number;
  to: number;
}

export interface JobTimeline {
  ms: number;
  /** One for each job. */
  lanes: TimelineBar[][];
}

/** Of the newest run. Nothing unless it worked steps side by side. */
export function jobTimeline({ plan, record, updatedAt }: SessionState): JobTimeline | undefined {
  const { launch } = record;
  if (!plan || !launch || launch.jobs < 2) return undefined;
  const bars = plan.tasks.flatMap(stepsOf).flatMap((step) => {
    const spans = record.steps.get(step.id)?.spans.filter(({ start }) => start >= launch.startedAt) ?? [];
    return spans.map(({ start, end = updatedAt }, index) => ({
      id: step.id,
      title: displayTitle(step),
      mark: index === spans.length - 1 ? markOfStep(plan, step) : 'failed',
      from: start - launch.startedAt,
      to: end - launch.startedAt,
    }));
  });
  const lanes: TimelineBar[][] = [];
  for (const bar of bars.sort((a, b) => a.from - b.from)) {
    const free = lanes.find((lane) => (lane.at(-1)?.to ?? 0) <= bar.from);
    if (free) free.push(bar);
    else lanes.push([bar]);
  }
  return { ms: bars.reduce((latest, { to }) => Math.max(latest, to), 1), lanes };
}

/** Such as `4 jobs, 3.6 at work on average`. */
export function describeTimeline({ ms, lanes }: JobTimeline): string {
  const busyMs = lanes.flat().reduce((sum, { from, to }) => sum + to - from, 0);
  return `${lanes.length} jobs, ${(busyMs / ms).toFixed(1)} at work on average`;
}
