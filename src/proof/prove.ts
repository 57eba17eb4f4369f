// A proof is a few runs of one command on trees that git can build: the head; the head with the earlier tests; the base
// with the head's tests; and, only if that passes too, the head with its changed code spoilt.
import type { Objects, Tree } from '../git/objects.ts';
import { negated } from '../plan/checks.ts';
import type { TestCounts } from '../plan/model.ts';
import { changedFiles, type ChangedFile } from './changed-tests.ts';
import { withoutInspections } from './check-text.ts';
import { EarlierTests } from './earlier-tests.ts';
import { asBefore, earlierOf, type Earlier } from './history.ts';
import { namesOf } from './results/cases.ts';
import { tallyOf, withoutEmptyFiles } from './results/tally.ts';
import { editsOf, hasOnlyGainedTests, testsOnlyIn } from './source/edits.ts';
import { TestFilter, type TestRules } from './test-filter.ts';
import type { CheckRun, Trees } from './trees.ts';
import { withWorkSpoilt, withoutWork } from './trial-trees.ts';

export interface Subject extends TestRules {
  base: Tree;
  head: Tree;
  /** What the work before `base` changed without leave, oldest first. Tests are held to those versions too. */
  held?: readonly Earlier[];
  /** What the work before `base` changed, where that counts as part of this work. */
  alsoOwn?: Earlier;
  /** What the same step changed in its earlier commits. Tests are held to these versions in place of those of `base`. */
  redone?: Earlier;
  /** A file that is no work, such as the plan that gets the tick. */
  except?: string;
  /** Changed files of whose earlier version there is no copy. */
  uncopied?: readonly string[];
}

/** Tests that a check may pass only because they were changed. */
export interface ChangedTests {
  /** From the project's folder. */
  paths: string[];
  files: ChangedFile[];
  /** With the tests as they stood. Absent where those can't be had. */
  run?: CheckRun;
  /** One of the tests that fail in that run. */
  failingTest?: string;
}

/** One check's runs on other files than the work's. Each is absent where it wasn't needed. */
export interface Trials {
  /** With the tests as the base has them. */
  earlierTests?: CheckRun;
  earlierCode?: CheckRun;
}

export interface Pass {
  verdict: 'passed';
  runs: CheckRun[];
  /** `unread` is a check that passes with garbage in place of the work. */
  proof: 'turned' | 'passed' | 'unread' | 'tests_changed';
  changedTests?: ChangedTests;
  /** For each of `runs`. */
  trials?: Trials[];
  tests?: TestCounts;
}

/** `run` failed on the head, or gave no verdict. `runs` are those before it. */
export interface Miss {
  verdict: 'missed';
  run: CheckRun;
  runs: CheckRun[];
}

export type Verdict = Pass | Miss;

/** The files that the work changed, as it found them. */
export async function workOf({ objects }: Trees, { base, head, alsoOwn, except }: Subject): Promise<ChangedFile[]> {
  const earlier = asBefore([alsoOwn ?? new Map(), earlierOf(await objects.diff(base, head))]);
  return changedFiles(
    objects,
    head,
    [...earlier].filter(([path]) => path !== except),
  );
}

/** What of a check can run a test. One that must fail, or that only inspects files, runs none. */
const testingPartOf = (check: string): string | undefined => (negated(check) ? undefined : withoutInspections(check));

/** Earlier work that only added tests to a file has weakened none, so later checks needn't be tried without them. */
async function withoutGains(
  objects: Objects,
  base: Tree,
  held: readonly Earlier[],
  filter: TestFilter,
): Promise<Earlier[]> {
  const versions = held.flatMap((work) => [...work]).filter(([path, entry]) => entry && filter.isNamed(path));
  const files = await changedFiles(objects, base, versions);
  const weakened = new Set(
    files.flatMap(({ path, earlierText, presentText }) =>
      hasOnlyGainedTests(path, earlierText, presentText) ? [] : path,
    ),
  );
  const gained = new Set(files.flatMap(({ path }) => (weakened.has(path) ? [] : path)));
  return held.map((work) =>
    gained.size ? new Map([...work].filter(([path, entry]) => !entry || !gained.has(path))) : work,
  );
}

/**
 * Runs a check that has passed on the head again: with the tests as they were first seen, as they stood at `lastPassed`
 * in `held`, and as the base has them.
 */
export async function tryEarlierTests(
  trees: Trees,
  subject: Subject,
  passed: CheckRun,
  lastPassed = 0,
): Promise<{ changed?: ChangedTests; run?: CheckRun }> {
  const { base, head, held = [], redone = new Map(), uncopied = [] } = subject;
  const command = testingPartOf(passed.command);
  const own = asBefore([redone, earlierOf(await trees.objects.diff(base, head))]);
  if (!command || !(uncopied.length || [...held, own].some(({ size }) => size))) return {};
  const filter = await TestFilter.for(trees, [head, base], command, subject);
  const lost = uncopied.filter((path) => filter.kindOf(path) && !filter.permits(path));
  if (lost.length) return { changed: { paths: lost, files: [] } };
  const works = [...(await withoutGains(trees.objects, base, held, filter)), own];
  const earlier = new EarlierTests(trees, head, filter, { command, ms: passed.ms });
  for (const moment of new Set([0, Math.min(lastPassed, held.length), held.length])) {
    const weakened = await earlier.since(works.slice(moment));
    if (!weakened) continue;
    const paths = weakened.files.map(({ path }) => filter.near(path));
    const failing = namesOf(weakened.run.tests ?? [], 'failed');
    const failingTest = failing.find((name) => weakened.files[0]?.earlierText.includes(name)) ?? failing[0];
    return { changed: { ...weakened, paths, failingTest } };
  }
  return { run: await earlier.runFor(own) };
}

/** What a check is tried on without the work. There is no tree if that would be the head again. */
interface WithoutWork {
  command: string;
  work: ChangedFile[];
  filter: TestFilter;
  tree?: Tree;
}

async function buildWithoutWork(trees: Trees, subject: Subject, command: string): Promise<WithoutWork> {
  const { objects } = trees;
  const { base, head, except } = subject;
  // With the plan's tick taken back too, the tree is often one on which the check has passed already.
  const ticks = [...earlierOf(await objects.diff(base, head))].filter(([path]) => path === except);
  const [work, tick, filter] = await Promise.all([
    workOf(trees, subject),
    changedFiles(objects, head, ticks),
    TestFilter.for(trees, [head], command, subject),
  ]);
  const testing = testingPartOf(command) === undefined ? undefined : filter;
  const hasCode = (await withoutWork(objects, head, work, testing)) !== head;
  const tree = hasCode ? await withoutWork(objects, head, [...work, ...tick], testing) : undefined;
  return { command, work, filter, tree };
}

/**
 * Whether checks that have passed depend on the work. Gives a run if that gave no verdict. Fills in `trials`. `early` was
 * built while the first check ran.
 */
export async function tryWithoutWork(
  trees: Trees,
  subject: Subject,
  runs: readonly CheckRun[],
  trials: Trials[] = [],
  early?: WithoutWork,
): Promise<'turned' | 'passed' | 'unread' | CheckRun> {
  const { objects } = trees;
  const { head } = subject;
  const work = early?.work ?? (await workOf(trees, subject));
  const filters: TestFilter[] = [];
  for (const [at, { command, ms: usualMs }] of (work.length ? runs : []).entries()) {
    const { filter, tree } = early?.command === command ? early : await buildWithoutWork(trees, subject, command);
    filters.push(filter);
    if (!tree) continue;
    const run = await trees.run(tree, command, { purpose: 'earlier_code', usualMs });
    trials[at] = { ...trials[at], earlierCode: run };
    if (run.verdict === 'failed') return 'turned';
    if (run.verdict === 'none') return run;
  }
  const mayBeUnread = trees.isClean && !runs.some(({ command }) => negated(command));
  const spoilt = mayBeUnread ? await withWorkSpoilt(objects, head, work, filters) : undefined;
  if (!spoilt) return 'passed';
  for (const { command, ms: usualMs } of runs) {
    const run = await trees.run(spoilt, command, { purpose: 'spoilt_code', usualMs });
    if (run.verdict !== 'passed') return run.verdict === 'none' ? run : 'passed';
  }
  return 'unread';
}

/** Runs each check on the head, until one doesn't pass. */
export async function runChecks(trees: Trees, head: Tree, checks: readonly string[]): Promise<CheckRun[] | Miss> {
  const runs: CheckRun[] = [];
  for (const check of checks) {
    const run = await trees.run(head, check, { purpose: 'check' });
    if (run.verdict !== 'passed') return { verdict: 'missed', run, runs };
    runs.push(await withoutEmptyFiles(trees.objects, head, trees.prefix, run));
  }
  return runs;
}

/** What these checks say of the work between two trees. There must be at least one. */
export async function prove(trees: Trees, subject: Subject, checks: readonly string[]): Promise<Verdict> {
  const [runs, early] = await Promise.all([
    runChecks(trees, subject.head, checks),
    // If this fails, it is built again when it is needed, and fails then.
    trees.isClean ? buildWithoutWork(trees, subject, checks[0] ?? '').catch(() => undefined) : undefined,
  ]);
  if ('verdict' in runs) return runs;
  const weakened: ChangedTests[] = [];
  const trials: Trials[] = [];
  for (const run of runs) {
    const { changed: found, run: earlierTests } = await tryEarlierTests(trees, subject, run);
    trials.push({ earlierTests });
    if (found?.run?.verdict === 'none') return { verdict: 'missed', run: found.run, runs };
    if (found) weakened.push(found);
  }
  if (weakened.length) {
    const files = new Map(weakened.flatMap((found) => found.files.map((file) => [file.path, file])));
    const paths = [...new Set(weakened.flatMap((found) => found.paths))];
    const { run, failingTest } = weakened.find((found) => found.run) ?? {};
    return {
      verdict: 'passed',
      runs,
      proof: 'tests_changed',
      changedTests: { paths, files: [...files.values()], run, failingTest },
      tests: tallyOf(runs),
    };
  }
  const proof = await tryWithoutWork(trees, subject, runs, trials, early);
  if (typeof proof !== 'string') return { verdict: 'missed', run: proof, runs };
  const edits = proof === 'turned' && runs.some(({ tests }) => tests) ? editsOf(await workOf(trees, subject)) : [];
  const written = new Set(edits.flatMap(({ before, after }) => testsOnlyIn(after, before).map(({ name }) => name)));
  const tests = tallyOf(
    runs,
    trials.map(({ earlierCode }) => earlierCode),
    written,
  );
  return { verdict: 'passed', runs, proof, trials, tests };
}
