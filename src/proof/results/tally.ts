// What a proof's runs say of single tests, taken together.
import type { Objects, Tree } from '../../git/objects.ts';
import type { TestCounts } from '../../plan/model.ts';
import { oneLine } from '../../text/sanitise.ts';
import { mayAssert } from '../doubts/empty-tests.ts';
import { Source } from '../source/source.ts';
import type { CheckRun } from '../trees.ts';
import { arePassesNamed, countsOf, declaredName, namesOf, without, type TestCase } from './cases.ts';

/** node:test counts any file that ends well as a pass. It is a test only if it is a script that asserts something. */
export async function withoutEmptyFiles(
  objects: Objects,
  tree: Tree,
  prefix: string,
  run: CheckRun,
): Promise<CheckRun> {
  const files = run.tests?.filter(({ isFile, status }) => isFile && status === 'passed') ?? [];
  if (!files.length) return run;
  const texts = await objects.read(files.map(({ name }) => `${tree}:${prefix}${name}`));
  const empty = files.filter(({ name }, at) => {
    const source = texts[at] && Source.of(name, texts[at].toString());
    return source && (source.tests.length > 0 || !mayAssert(source));
  });
  return { ...run, tests: run.tests?.filter((each) => !empty.includes(each)) };
}

/** `written` are the names of the tests that the work declares anew. */
function turnedIn(now: readonly TestCase[], then: readonly TestCase[], written: ReadonlySet<string>): string[] {
  const all = (cases: readonly TestCase[], wanted: string): string[] =>
    cases.flatMap(({ name, status }) => (name && status === wanted ? name : []));
  const passing = all(now, 'passed');
  if (!arePassesNamed(now)) return without(namesOf(then, 'failed'), namesOf(now, 'failed', 'skipped'));
  const failed = new Set(all(then, 'failed'));
  const candidates = arePassesNamed(then)
    ? without(passing, all(then, 'passed'))
    : passing.filter((name) => failed.has(name));
  // A failed build, a file that didn't load or a runner that stops early hides tests that the work never touched.
  const seen = candidates.filter((name) => failed.has(name) || written.has(name) || written.has(declaredName(name)));
  const hasHidden =
    !namesOf(then, 'failed').length && (then.some(({ isFile }) => isFile) || !namesOf(then, 'passed').length);
  return seen.length || written.size || !hasHidden ? seen : candidates;
}

/** The checks often run the same tests, so the counts are those of the first that has any. */
export function tallyOf(
  runs: readonly CheckRun[],
  withoutWork: readonly (CheckRun | undefined)[] = [],
  written: ReadonlySet<string> = new Set(),
): TestCounts | undefined {
  const red = withoutWork.findIndex((run) => run?.verdict === 'failed');
  const now = runs[red]?.tests ?? runs.find(({ tests }) => tests)?.tests;
  if (!now) return undefined;
  const turned = now === runs[red]?.tests ? turnedIn(now, withoutWork[red]?.tests ?? [], written) : [];
  return { ...countsOf(now), turned: turned.map((name) => oneLine(name, 200)) };
}
