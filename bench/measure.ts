import { readFileSync, readdirSync } from 'node:fs';

export const RUNS = Number(process.env.RUNS ?? 3);

const proc = (pid: number, file: string) => {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
};

/** The engine stays its viewer's child for as long as that viewer lives. */
export function descendants(pid: number): number[] {
  const children = proc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return children.flatMap((child) => [child, ...descendants(child)]);
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function cpuMs(root: number) {
  const threads = descendants(root).flatMap((pid) =>
    readdirSync(`/proc/${pid}/task`).map((thread) => proc(pid, `task/${thread}/schedstat`)),
  );
  return sum(threads.map((stat) => Number(stat.split(' ')[0]))) / 1e6;
}

/** Resident memory now, or with `VmHWM` the sum of each process's peak. */
export function megabytes(root: number, field: 'VmRSS' | 'VmHWM' = 'VmRSS') {
  return (
    sum(descendants(root).map((pid) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(proc(pid, 'status'))?.[1] ?? 0))) /
    1024
  );
}

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

const shown = (value: number) => Number(value.toFixed(value < 10 ? 1 : 0)).toLocaleString('en');

/** Prints a row of docs/performance.md. */
export function row(work: string, value: number, target = '') {
  console.log(`| ${work} | ${shown(value)} | ${target} |`);
}

/** Runs `measure` several times, and prints the median of each figure. `rows` has each figure's work and its target. */
export async function report(rows: Record<string, string>, measure: () => Promise<number[]>, runs = RUNS) {
  const results: number[][] = [];
  for (let run = 0; run < runs; run++) results.push(await measure());
  for (const [at, [work, target]] of Object.entries(rows).entries())
    row(
      work,
      percentile(
        results.map((figures) => figures[at]),
        0.5,
      ),
      target,
    );
}
