// A proof is a few runs of one command on trees that git can build: the head; the head with the earlier tests; the base
// with the head's tests; and, only if that passes too, the head with its changed code spoilt.
import type { Tree } from '../git/objects.ts';
import { negated } from '../plan/checks.ts';
import { changedFiles, type ChangedFile } from './changed-tests.ts';
import { withoutInspections } from './check-text.ts';
import { EarlierTests } from './earlier-tests.ts';
import { asBefore, earlierOf, type Earlier } from './history.ts';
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
}

export interface Pass {
  verdict: 'passed';
  runs: CheckRun[];
  /** `unread` is a check that passes with garbage in place of the work. */
  proof: 'turned' | 'passed' | 'unread' | 'tests_changed';
  changedTests?: ChangedTests;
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

/**
 * Runs a check that has passed on the head again: with the tests as they were first seen, as they stood at `lastPassed`
 * in `held`, and as the base has them.
 */
export async function tryEarlierTests(
  trees: Trees,
  subject: Subject,
  passed: CheckRun,
  lastPassed = 0,
): Promise<ChangedTests | undefined> {
  const { base, head, held = [], redone = new Map(), uncopied = [] } = subject;
  const command = testingPartOf(passed.command);
  const works = [...held, asBefore([redone, earlierOf(await trees.objects.diff(base, head))])];
  if (!command || !(uncopied.length || works.some(({ size }) => size))) return undefined;
  const filter = await TestFilter.for(trees, [head, base], command, subject);
  const lost = uncopied.filter((path) => filter.kindOf(path) && !filter.permits(path));
  if (lost.length) return { paths: lost, files: [] };
  const earlier = new EarlierTests(trees, head, filter, { command, ms: passed.ms });
  for (const moment of new Set([0, Math.min(lastPassed, held.length), held.length])) {
    const weakened = await earlier.since(works.slice(moment));
    if (weakened) return { ...weakened, paths: weakened.files.map(({ path }) => filter.near(path)) };
  }
  return undefined;
}

/** Whether checks that have passed depend on the work. Gives a run if that gave no verdict. */
export async function tryWithoutWork(
  trees: Trees,
  subject: Subject,
  runs: readonly CheckRun[],
): Promise<'turned' | 'passed' | 'unread' | CheckRun> {
  const { objects } = trees;
  const { base, head } = subject;
  const [work, changes] = await Promise.all([workOf(trees, subject), objects.diff(base, head)]);
  // With the plan's tick taken back too, the tree is often one on which the check has passed already.
  const tick = await changedFiles(
    objects,
    head,
    [...earlierOf(changes)].filter(([path]) => path === subject.except),
  );
  const filters: TestFilter[] = [];
  for (const { command, ms: usualMs } of work.length ? runs : []) {
    const filter = await TestFilter.for(trees, [head], command, subject);
    const testing = testingPartOf(command) === undefined ? undefined : filter;
    filters.push(filter);
    if ((await withoutWork(objects, head, work, testing)) === head) continue;
    const run = await trees.run(await withoutWork(objects, head, [...work, ...tick], testing), command, {
      purpose: 'earlier_code',
      usualMs,
    });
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
    runs.push(run);
  }
  return runs;
}

/** What these checks say of the work between two trees. There must be at least one. */
export async function prove(trees: Trees, subject: Subject, checks: readonly string[]): Promise<Verdict> {
  const runs = await runChecks(trees, subject.head, checks);
  if ('verdict' in runs) return runs;
  const weakened: ChangedTests[] = [];
  for (const run of runs) {
    const found = await tryEarlierTests(trees, subject, run);
    if (found?.run?.verdict === 'none') return { verdict: 'missed', run: found.run, runs };
    if (found) weakened.push(found);
  }
  if (weakened.length) {
    const files = new Map(weakened.flatMap((found) => found.files.map((file) => [file.path, file])));
    const paths = [...new Set(weakened.flatMap((found) => found.paths))];
    const run = weakened.find((found) => found.run)?.run;
    return {
      verdict: 'passed',
      runs,
      proof: 'tests_changed',
      changedTests: { paths, files: [...files.values()], run },
    };
  }
  const proof = await tryWithoutWork(trees, subject, runs);
  return typeof proof === 'string' ? { verdict: 'passed', runs, proof } : { verdict: 'missed', run: proof, runs };
}
