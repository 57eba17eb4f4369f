// Trying a check that has passed on earlier versions of the files: of the tests, and of the code.
import { negated } from '../../plan/checks.ts';
import type { Step } from '../../plan/model.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { messageOf } from '../../text/errors.ts';
import { baselineOf } from './baseline.ts';
import { TestFilter, changedFiles, changedTests, withoutNamedTests, type ChangedFile } from './changed-tests.ts';
import { withoutInspections } from './check-text.ts';
import { repeatOf, runCheck, type CheckRun } from './run-check.ts';

/** A check that passes only with its tests changed. */
export interface WeakenedTests {
  files: ChangedFile[];
  /** With the earlier tests. Absent where those can't be had, which `cause` then explains. */
  run?: CheckRun;
  cause?: string;
}

type Rerun = (command: string, substitutes: ChangedFile[]) => Promise<CheckRun>;

const keyOf = (files: ChangedFile[]): string => JSON.stringify(files.map(({ path, before }) => [path, before?.blob]));

/** Runs a check again for each set of earlier tests that differs. `steps` are those whose text and `changes:` count. */
export async function tryEarlierTests(
  context: WorkContext,
  steps: readonly Step[],
  check: string,
  rerun: Rerun,
): Promise<WeakenedTests | undefined> {
  const baseline = baselineOf(context.session);
  const { atFirst, atStep } = baseline.earlier(context.workspace);
  const command = atFirst.size + baseline.uncopied.size && !negated(check) && withoutInspections(check);
  if (!command) return undefined;
  const filter = new TestFilter(context, steps, command);
  const uncopied = [...baseline.uncopied].filter((path) => filter.kindOf(path, false) === 'whole');
  if (uncopied.length) return { files: uncopied.map((path) => ({ path })), cause: 'no copy of them was kept' };

  let tried = keyOf([]);
  for (const earlier of [atFirst, atStep]) {
    let files: ChangedFile[];
    try {
      files = await changedTests(context, earlier, filter);
      if (files.length) files = await withoutNamedTests(context, command, files, earlier);
    } catch (error) {
      const paths = [...earlier.keys()].filter((path) => filter.kindOf(path, false));
      return { files: paths.map((path) => ({ path })), cause: messageOf(error) };
    }
    if (!files.length || keyOf(files) === tried) continue;
    tried = keyOf(files);
    const run = await rerun(command, files);
    if (run.verdict !== 'passed') return { files, run };
  }
  return undefined;
}

/** Whether a check fails on the code from before the step, with the step's new tests in place. */
export async function failsOnEarlierCode(
  context: WorkContext,
  step: Step,
  { command, ms }: CheckRun,
): Promise<boolean> {
  const { atStep } = baselineOf(context.session).earlier(context.workspace);
  const filter = new TestFilter(context, [{ ...step, changes: [] }], command);
  const runsTests = withoutInspections(command) !== undefined && !negated(command);
  const isCode = (path: string): boolean =>
    !path.endsWith('/') && !(runsTests && filter.kindOf(path, false) === 'whole');
  const code = await changedFiles(
    context,
    [...atStep].filter(([path]) => isCode(path)),
  ).catch((): ChangedFile[] => []);
  return code.length > 0 && (await runCheck(context, 'earlier_code', repeatOf(command, ms), code)).verdict === 'failed';
}

/** Makes the tests that a step was allowed to change, or was reported for changing, the new baseline. */
export async function acceptChangedTests(context: WorkContext, step: Step, reported: readonly string[]): Promise<void> {
  const baseline = baselineOf(context.session);
  const { atStep } = baseline.earlier(context.workspace);
  const filter = new TestFilter(context, [step]);
  const parts = new Map([...atStep].filter(([path]) => filter.kindOf(path, false) === 'part' && !path.endsWith('.rs')));
  const { atFirst } = baseline.earlier(context.workspace);
  const objected = await changedTests(context, new Map([...atFirst].filter(([path]) => parts.has(path))), filter).catch(
    () => undefined,
  );
  const unobjected = objected ? [...parts.keys()].filter((path) => !objected.some((file) => file.path === path)) : [];
  const permitted = [...atStep.keys(), ...baseline.uncopied].filter((path) =>
    filter.permits(path, atStep.get(path) === null),
  );
  baseline.accept(context.workspace, [...reported, ...permitted, ...unobjected]);
}
