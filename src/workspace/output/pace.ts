import type { Progress } from '../../protocol/nodes.ts';

const WINDOW_MS = 30_000;
const SHORTEST_SPAN_MS = 2000;
const FEWEST_SAMPLES = 5;
/** How far the rates in the two halves of the window may differ. */
const STEADY_RATIO = 1.4;

interface Sample {
  time: number;
  current: number;
}

const rateOf = (from: Sample, to: Sample): number => (to.current - from.current) / (to.time - from.time);

/** Adds the time left to a gauge, while its rate is steady. */
export class Pace {
  private samples: Sample[] = [];
  private scale = '';

  estimate(progress: Progress, time: number): Progress {
    this.note(progress, time);
    const rate = this.steadyRate(time);
    const left = progress.total - progress.current;
    return rate && left ? { ...progress, secondsLeft: Math.ceil(left / rate / 1000) } : progress;
  }

  private note({ current, total, unit }: Progress, time: number): void {
    const scale = `${total} ${unit}`;
    if (scale !== this.scale || current < (this.samples.at(-1)?.current ?? 0)) this.samples = [];
    this.scale = scale;
    if (current !== this.samples.at(-1)?.current) this.samples.push({ time, current });
    while (this.samples.length > FEWEST_SAMPLES && time - (this.samples[0] as Sample).time > WINDOW_MS)
      this.samples.shift();
  }

  private steadyRate(now: number): number | undefined {
    const { samples } = this;
    const [first, middle, last] = [samples[0], samples[samples.length >> 1], samples.at(-1)];
    if (!first || !middle || !last || samples.length < FEWEST_SAMPLES) return undefined;
    const span = last.time - first.time;
    const hasStalled = now - last.time > Math.max(SHORTEST_SPAN_MS, (3 * span) / (samples.length - 1));
    const rates = [rateOf(first, middle), rateOf(middle, last)];
    const isSteady = Math.max(...rates) <= STEADY_RATIO * Math.min(...rates);
    return span >= SHORTEST_SPAN_MS && isSteady && !hasStalled ? rateOf(first, last) : undefined;
  }
}
