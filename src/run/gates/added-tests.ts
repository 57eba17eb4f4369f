// A task may be to write failing tests. So until the run's last step, those can't fail the project's own checks.
import { stepsLeft } from '../../plan/checks.ts';
import type { Plan } from '../../plan/model.ts';
import { changedFiles } from '../../proof/changed-tests.ts';
import { asBefore, earlierOf, type Earlier } from '../../proof/history.ts';
import { spliceFor } from '../../proof/mixed-files.ts';
import { TestFilter } from '../../proof/test-filter.ts';
import { MODES, isFile, type Content, type Tree } from '../../git/objects.ts';
import type { CheckRun, Trees } from '../../proof/trees.ts';
import type { Checkable } from '../candidate.ts';

/** Whether it is a check of the project's own, with work still to come after the `unlanded` steps. */
export function mayExcuse(plan: Plan, command: string, { unlanded = [] }: Pick<Checkable, 'unlanded'>): boolean {
  if (!plan.source?.projectChecks?.includes(command)) return false;
  return stepsLeft(plan).some(({ id, isManual }) => !isManual && !unlanded.includes(id));
}

async function withTestsAsIn({ objects }: Trees, head: Tree, filter: TestFilter, earlier: Earlier): Promise<Tree> {
  const tests = [...earlier].filter(([path, before]) => filter.kindOf(path, !before));
  const undone = (await changedFiles(objects, head, tests)).flatMap((file): [string, Content][] => {
    const { path, before, after, earlierText, presentText } = file;
    if (filter.isNamed(path)) return [[path, before]];
    const isMixed = path.endsWith('.rs') && isFile(after);
    const text = isMixed ? spliceFor(path)?.(earlierText, presentText, filter.judges) : undefined;
    return text === undefined ? [] : [[path, { mode: MODES.file, bytes: Buffer.from(text) }]];
  });
  return objects.edit(head, undone);
}

/** Whether a check that failed on the head passes without the tests that the run has written. */
export async function failsByAddedTests(trees: Trees, files: Checkable, run: CheckRun): Promise<boolean> {
  if (run.verdict !== 'failed') return false;
  const { base, head, works } = files;
  const own = earlierOf(await trees.objects.diff(base, head));
  const filter = await TestFilter.for(trees, [head], run.command, files);
  const all = asBefore([...works.filter(({ by }) => by !== null).map((work) => work.files), own]);
  // A test that a step had leave to change may fail as it stood, so it is first left as it is.
  const held = [...asBefore([...works.map((work) => work.held), own])].filter(([path]) => !filter.permits(path));
  const unallowed = new Map([...held, ...[...all].filter(([, before]) => !before)]);
  const tried = new Set([head]);
  for (const earlier of [unallowed, all]) {
    const tree = await withTestsAsIn(trees, head, filter, earlier);
    if (tried.has(tree)) continue;
    tried.add(tree);
    const { verdict } = await trees.run(tree, run.command, { purpose: 'earlier_tests', usualMs: run.ms });
    if (verdict === 'passed') return true;
  }
  return false;
}
