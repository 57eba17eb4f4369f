import type { Progress } from '../../protocol/nodes.ts';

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
const RUNNERS: { announcement: RegExp; testsIn: (line: string) => number }[] = [
  {
    // pytest. With -v it prints words, which count for nothing here, and its percentages are used.
    announcement: /collected (?:.*\/ (\d+) selected|(\d+) items?)$/,
    testsIn: (line) => /^(?:\S+\.py )?([.FEsxX]+) *(?:\[ *\d+%\])?$/.exec(line)?.[1]?.length ?? 0,
  },
  {
    // cargo test
    announcement: /^running (\d+) tests?$/,
    testsIn: (line) => +/^test .* \.\.\. (?:ok|FAILED|ignored)/.test(line),
  },
];

export interface TestRun {
  total: number;
  testsIn: (line: string) => number;
}

export function testRunAnnouncedBy(line: string): TestRun | undefined {
  for (const { announcement, testsIn } of RUNNERS) {
    const [, first, second] = announcement.exec(line) ?? [];
    if (first ?? second) return { total: Number(first ?? second), testsIn };
  }
  return undefined;
}
