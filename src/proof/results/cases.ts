// What a test runner says of single tests.

export type Status = 'passed' | 'failed' | 'skipped';

export interface TestCase {
  /** Its own name, without those of the suites around it. Empty for one that the runner only counted. */
  name: string;
  status: Status;
  /** It stands for a whole file, whose path is its name: one that failed to load, or that declares no test. */
  isFile?: boolean;
}

export type Counts = Record<Status, number>;

const STATUSES: Status[] = ['passed', 'failed', 'skipped'];

export function countsOf(cases: readonly TestCase[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of cases) counts[status]++;
  return counts;
}

/** The names of the single tests with one of these results. */
export function namesOf(cases: readonly TestCase[], ...statuses: Status[]): string[] {
  return cases.flatMap(({ name, status, isFile }) => (name && !isFile && statuses.includes(status) ? name : []));
}

/** As the source declares it: a runner may put a module before that, and parameters or a subtest after. */
export const declaredName = (name: string): string => name.replace(/^(?:\w+::)+|[[/(].*/g, '');

/** Whether every test that passed has its name. */
export const arePassesNamed = (cases: readonly TestCase[]): boolean =>
  cases.every(({ name, status }) => name || status !== 'passed');

/** A summary's count can be printed by any code under test, so it must not be able to fill the memory. */
const MOST_UNNAMED = 1_000_000;

/** These cases, and one with no name for each further test that the runner's summaries count. */
export function withUnnamed(cases: readonly TestCase[], summaries: readonly Counts[]): TestCase[] {
  const named = countsOf(cases);
  const unnamed = STATUSES.flatMap((status) => {
    const missing = summaries.reduce((sum, counts) => sum + counts[status], 0) - named[status];
    return Array<TestCase>(Math.min(Math.max(0, missing), MOST_UNNAMED)).fill({ name: '', status });
  });
  return [...cases, ...unnamed];
}

/** `names` without one for each of `others`, since several tests can have the same name. */
export function without(names: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const name of others) left.set(name, (left.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}
