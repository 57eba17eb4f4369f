// Trying a check that has passed on earlier versions of the files: of the tests, and of the code.
import { negated } from '../../plan/checks.ts';
import type { Step } from '../../plan/model.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { messageOf } from '../../text/errors.ts';
import { baselineOf } from './baseline.ts';
import { changedFiles, changedTests, hasOnlyGrown, type ChangedFile } from './changed-tests.ts';
import { withoutInspections } from './check-text.ts';
import { asBefore, asFirstSeen, momentsFor } from './history.ts';
import { runsOnly, withoutNewNames, type Trial } from './new-tests.ts';
import { repeatOf, runCheck, type CheckRun } from './run-check.ts';
import { TestFilter } from './test-filter.ts';
import type { Earlier } from './watcher.ts';

/** A check that passes only with its tests changed. */
export interface WeakenedTests {
  files: ChangedFile[];
  /** With the earlier tests. Absent where those can't be had, which `cause` then explains. */
  run?: CheckRun;
  cause?: string;
}

export type Rerun = (command: string, substitutes: ChangedFile[]) => Promise<CheckRun>;

/** One check, to be tried on several sets of earlier tests. Equal sets are run once. */
class Retrial {
  private readonly runs = new Map<string, CheckRun>();

  constructor(
    private readonly context: WorkContext,
    private readonly command: string,
    private readonly filter: TestFilter,
    private readonly rerun: Rerun,
  ) {}

  /** Tries the tests that these steps changed as they were first seen, with the new test files in place. */
  async since(steps: readonly Earlier[]): Promise<WeakenedTests | undefined> {
    const trial = await this.trialFor(asFirstSeen(steps));
    const run = await this.run(trial);
    if (!run || run.verdict === 'passed') return undefined;
    // A new test may need a changed helper, or clash with the file that it was moved from. Then the old tests decide.
    for (const moment of run.verdict === 'failed' ? momentsFor(steps, trial.files) : []) {
      const exact = await this.exactlyAs(asBefore(steps.slice(moment)));
      if (exact && exact.verdict !== 'passed') return { files: trial.files, run: exact };
    }
    return run.verdict === 'failed' ? undefined : { files: trial.files, run };
  }

  /** With the tests of one moment and no newer ones. Undefined where the check would have had nothing to run. */
  private async exactlyAs(earlier: Earlier): Promise<CheckRun | undefined> {
    const { context, filter } = this;
    const { command, files } = await this.trialFor(earlier);
    const isAdded = (path: string): boolean =>
      earlier.get(path) === null && filter.isNamed(path) && !filter.permits(path, true);
    const added = await changedFiles(
      context,
      [...earlier].filter(([path]) => isAdded(path)),
    );
    const isSupport = files.every((file) => hasOnlyGrown(context.workspace.root, file));
    if (added.length && isSupport && (await runsOnly(context, command, added, filter))) return undefined;
    return this.run({ command, files: [...files.filter(({ path }) => !isAdded(path)), ...added] });
  }

  private async trialFor(earlier: Earlier): Promise<Trial> {
    const { context, command, filter } = this;
    const trial = { command, files: await changedTests(context, earlier, filter) };
    return trial.files.length ? withoutNewNames(context, trial, earlier, filter) : trial;
  }

  private async run({ command, files }: Trial): Promise<CheckRun | undefined> {
    if (!files.length) return undefined;
    const key = JSON.stringify([command, ...files.map(({ path, before }) => `${path} ${before?.blob}`).sort()]);
    const run = this.runs.get(key) ?? (await this.rerun(command, files));
    this.runs.set(key, run);
    return run;
  }
}

/**
 * Runs a check again with the tests as the run first saw them, as they stood at `lastPassed` in the baseline's history,
 * and as they stood when the present step began. `steps` are those whose text and `changes:` count.
 */
export async function tryEarlierTests(
  context: WorkContext,
  steps: readonly Step[],
  check: string,
  rerun: Rerun,
  lastPassed = 0,
): Promise<WeakenedTests | undefined> {
  const baseline = baselineOf(context.session);
  const history = baseline.history(context.workspace);
  const hasChanges = baseline.uncopied.size > 0 || history.some(({ size }) => size);
  const command = hasChanges && !negated(check) && withoutInspections(check);
  if (!command) return undefined;
  const filter = new TestFilter(context, steps, command);
  const testsAmong = (paths: Iterable<string>): ChangedFile[] =>
    [...paths].filter((path) => filter.kindOf(path, false)).map((path) => ({ path }));
  const uncopied = testsAmong(baseline.uncopied);
  if (uncopied.length) return { files: uncopied, cause: 'no copy of them was kept' };

  const retrial = new Retrial(context, command, filter, rerun);
  const present = history.length - 1;
  try {
    for (const moment of new Set([0, Math.min(lastPassed, present), present])) {
      const weakened = await retrial.since(history.slice(moment));
      if (weakened) return weakened;
    }
    return undefined;
  } catch (error) {
    context.signal.throwIfAborted();
    return { files: testsAmong(asBefore(history).keys()), cause: messageOf(error) };
  }
}

const presentStep = ({ session, workspace }: WorkContext): Earlier =>
  asBefore(baselineOf(session).history(workspace).slice(-1));

/** Whether a check fails on the code from before the step, with the step's new tests in place. */
export async function failsOnEarlierCode(
  context: WorkContext,
  step: Step,
  { command, ms }: CheckRun,
): Promise<boolean> {
  const filter = new TestFilter(context, [{ ...step, changes: [] }], command);
  const runsTests = withoutInspections(command) !== undefined && !negated(command);
  const isCode = (path: string): boolean =>
    !path.endsWith('/') && !(runsTests && filter.kindOf(path, false) === 'whole');
  const code = await changedFiles(
    context,
    [...presentStep(context)].filter(([path]) => isCode(path)),
  ).catch((): ChangedFile[] => []);
  return code.length > 0 && (await runCheck(context, 'earlier_code', repeatOf(command, ms), code)).verdict === 'failed';
}

/** The manifests that the step changed, and in which nothing that bears on the tests was changed without leave. */
async function harmlessManifests(context: WorkContext, filter: TestFilter): Promise<string[]> {
  const isManifest = (path: string): boolean => filter.kindOf(path, false) === 'part' && !path.endsWith('.rs');
  const manifests = [...presentStep(context).keys()].filter(isManifest);
  if (!manifests.length) return [];
  const first = asFirstSeen(baselineOf(context.session).history(context.workspace));
  const changed = await changedTests(context, new Map([...first].filter(([path]) => manifests.includes(path))), filter);
  return manifests.filter((path) => !changed.some((file) => file.path === path));
}

/** Makes the tests that a step was allowed to change, or was reported for changing, the new baseline. */
export async function acceptChangedTests(context: WorkContext, step: Step, reported: readonly string[]): Promise<void> {
  const baseline = baselineOf(context.session);
  const filter = new TestFilter(context, [step]);
  const earlier = presentStep(context);
  const permitted = [...earlier.keys(), ...baseline.uncopied].filter((path) =>
    filter.permits(path, earlier.get(path) === null),
  );
  const manifests = await harmlessManifests(context, filter).catch(() => []);
  baseline.accept(context.workspace, [...reported, ...permitted, ...manifests]);
}
