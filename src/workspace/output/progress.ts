import type { Progress } from '../../protocol/nodes.ts';
import type { OutputScreen } from './screen.ts';

const MULTIPLES = ' KMGT';

/** A number as tqdm and curl write it, such as `1.20M`. */
function amountOf(text = '', base = 1000): number {
  return Number.parseFloat(text) * base ** Math.max(0, MULTIPLES.indexOf(text.slice(-1).toUpperCase()));
}

function counted(current = '', total = '', unit = ''): Progress {
  return { current: Number(current.replaceAll(',', '')), total: Number(total.replaceAll(',', '')), unit };
}

function percent(current = ''): Progress {
  return counted(current, '100', '%');
}

/** The first that matches a line is used, so the particular come before the general. */
const FORMATS: [pattern: RegExp, read: (found: (string | undefined)[]) => Progress][] = [
  // curl: ` 42 10.0M   42 4320k    0     0  1024k …`, where the second number is 0 if the size is unknown.
  [
    /^ *\d+ +([\d.]+[kMGT]?) +\d+ +([\d.]+[kMGT]?) +\d+ +[\d.]+[kMGT]? +[\d.]+[kMGT]? +[\d.]+[kMGT]? .*(?:\d\d|--):(?:\d\d|--)/,
    ([total, current]) => ({ current: amountOf(current, 1024), total: amountOf(total, 1024), unit: 'bytes' }),
  ],
  // tqdm: ` 42%|████▏     | 42/100 [00:01<00:02, 31.2it/s]`
  [
    /\d%\|.*\| *([\d.]+[kMGT]?)\/([\d.]+[kMGT]?) \[(.*B\/s)?/,
    ([current, total, bytes]) => ({ current: amountOf(current), total: amountOf(total), unit: bytes ? 'bytes' : '' }),
  ],
  // git: `Receiving objects:  42% (420/1000)`
  [/(\w+): +\d+% \((\d+)\/(\d+)\)/, ([unit, current, total]) => counted(current, total, unit)],
  // cargo: `Building [=====>     ] 12/45: serde`
  [/Building \[[=> ]*\] (\d+)\/(\d+)/, ([current, total]) => counted(current, total)],
  // cmake at the start of a line, pytest at the end.
  [/^\[ *(\d+)%\]|\[ *(\d+)%\]$/, ([first, last]) => percent(first ?? last)],
  // ninja, and many scripts.
  [/\[ *(\d+) ?\/ ?(\d+) *\]|\((\d+)\/(\d+)\)/, (found) => counted(...found.filter(Boolean))],
  [
    /(?<![\w.,/-])(\d[\d,]*) (?:out )?of (\d[\d,]*)(?: (files|tests|steps|items|packages))?\b/,
    (found) => counted(...found),
  ],
  [/^(?:step|epoch|test|file|progress):? (\d+) ?\/ ?(\d+)(?![\d/])/i, ([current, total]) => counted(current, total)],
  // A line's only percentage, unless it measures something else.
  [
    /^(?!.*(?:cover|cpu|mem|usage|accura|loss|faster|slower))[^%]*?(?<![\w.+-])(\d+(?:\.\d+)?) ?%(?!\w)[^%]*$/i,
    ([n]) => percent(n),
  ],
];

/** The progress that one line of output reports. */
export function progressIn(line: string): Progress | undefined {
  for (const [pattern, read] of FORMATS) {
    const found = pattern.exec(line);
    if (!found) continue;
    const progress = read(found.slice(1));
    return progress.total > 0 && progress.current <= progress.total ? progress : undefined;
  }
  return undefined;
}

/** Test runners that announce a total, and then print a mark or a line for each test. */
const RUNNERS = [
  {
    // pytest. With -v it prints words, which count for nothing here, and its percentages are used.
    totalIn: /(?<=collected .*\/ )\d+(?= selected$)|(?<=collected )\d+(?= items?$)/,
    testsIn: (line: string): number => /^(?:\S+\.py )?([.FEsxX]+) *(?:\[ *\d+%\])?$/.exec(line)?.[1]?.length ?? 0,
  },
  {
    // cargo test
    totalIn: /(?<=^running )\d+(?= tests?$)/,
    testsIn: (line: string): number => +/^test .* \.\.\. (?:ok|FAILED|ignored)/.test(line),
  },
];

const MAX_LINE_LENGTH = 300;
/** Of many new lines, only the newest can say where the work stands. */
const LINES_SEARCHED = 50;

/** Reads a command's own reports of its progress from its screen. */
export class ProgressReader {
  private progress?: Progress;
  /** The number of the first line that was not finished at the last reading. */
  private nextLine = 0;
  private tests?: { total: number; done: number; testsIn: (line: string) => number };

  read({ recent, firstRecent }: OutputScreen): Progress | undefined {
    // Tests that went by unseen can't be counted.
    if (firstRecent > this.nextLine) this.tests = undefined;
    const from = Math.min(recent.length - 1, Math.max(0, this.nextLine - firstRecent));
    const lines = recent.slice(from).map(({ text }) => text.slice(0, MAX_LINE_LENGTH).trimEnd());
    this.nextLine = firstRecent + recent.length - 1;

    const counted = this.countTests(lines);
    if (counted) return (this.progress = counted);
    // A bar that is drawn over from below, by moving up, is in a line that was finished long ago.
    const searched = lines.length === 1 && !lines[0] ? recent.slice(-2).map(({ text }) => text) : lines;
    for (const line of searched.slice(-LINES_SEARCHED).reverse()) {
      const found = progressIn(line.slice(0, MAX_LINE_LENGTH));
      if (found) return (this.progress = found);
    }
    return this.progress;
  }

  private countTests(lines: string[]): Progress | undefined {
    for (const line of lines.slice(0, -1)) {
      const runner = RUNNERS.find(({ totalIn }) => totalIn.test(line));
      if (runner) this.tests = { total: Number(runner.totalIn.exec(line)?.[0]), done: 0, testsIn: runner.testsIn };
      else if (this.tests) this.tests.done += this.tests.testsIn(line);
    }
    if (!this.tests) return undefined;
    const { total, done, testsIn } = this.tests;
    const current = Math.min(total, done + testsIn(lines.at(-1) ?? ''));
    if (done >= total) this.tests = undefined;
    return current ? { current, total, unit: 'tests' } : undefined;
  }
}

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
export class EtaEstimator {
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
