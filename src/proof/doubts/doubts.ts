// Reasons to doubt work whose checks pass. They come from the diff and from runs that the proof has made anyway.
import { negated } from '../../plan/checks.ts';
import type { Doubt } from '../../plan/model.ts';
import { oneLine } from '../../text/sanitise.ts';
import { wantsTestsRed } from '../check-text.ts';
import { workOf, type Pass, type Subject } from '../prove.ts';
import { countsOf, declaredName, namesOf, type Status } from '../results/cases.ts';
import { editsOf, testsOnlyIn, type Edit } from '../source/edits.ts';
import { TestFilter } from '../test-filter.ts';
import type { CheckRun, Trees } from '../trees.ts';
import { testsGone } from './gone.ts';
import { signsOfFaking } from './suspect.ts';

/** Of each kind. More would bury the first, and fill the commit's message. */
const MOST_DOUBTS = 5;
/** With these, a runner is asked only to build or list its tests. */
const RUNS_NONE = /--collect-only|--co\b|-DskipTests|maven\.test\.skip|-run[= ]['"]?\^\$|-bench\b|--list\b|-x test\b/;

export interface Checked extends Partial<Pick<Pass, 'changedTests' | 'trials'>> {
  /** On the work. Empty for work with no check. */
  runs: readonly CheckRun[];
  /** Whether the first of them is the work's own, which the others can't make up for. */
  hasOwnCheck?: boolean;
}

function noTests({ runs, hasOwnCheck }: Checked): string[] {
  const judged = runs
    .slice(0, hasOwnCheck ? 1 : undefined)
    .filter(({ tests, command }) => tests && !negated(command) && !RUNS_NONE.test(command));
  const { passed, failed, skipped } = countsOf(judged.flatMap(({ tests = [] }) => tests));
  if (!judged[0] || passed) return [];
  const others = [failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(', ');
  return [`No test passed: \`${oneLine(judged[0].command, 100)}\` ${others ? `has ${others}` : 'ran none'}.`];
}

/** A new test file that can't be loaded without the work makes a check red, even if its tests are all skipped. */
function onlySkipped({ runs, trials = [] }: Checked, edits: readonly Edit[]): string[] {
  const at = trials.findIndex(({ earlierCode }) => earlierCode?.verdict === 'failed');
  const [now = [], then = []] = [runs[at]?.tests, trials[at]?.earlierCode?.tests];
  const written = new Set(edits.flatMap(({ before, after }) => testsOnlyIn(after, before).map(({ name }) => name)));
  const own = (status: Status): string[] =>
    namesOf(now, status).filter((name) => written.has(name) || written.has(declaredName(name)));
  const hasOtherEvidence = own('passed').length > 0 || namesOf(then, 'failed').length > 0;
  const isAllSkipped = new Set(own('skipped').map(declaredName)).size >= written.size;
  const [name] = own('skipped');
  return name && isAllSkipped && !hasOtherEvidence
    ? [`None of its new tests passed: "${oneLine(name, 100)}" is skipped, or expected to fail.`]
    : [];
}

const doubts = (kind: Doubt['kind'], details: string[]): Doubt[] =>
  details.slice(0, MOST_DOUBTS).map((detail) => ({ kind, detail }));

export async function findDoubts(trees: Trees, subject: Subject, checked: Checked): Promise<Doubt[]> {
  const { runs, trials = [], changedTests } = checked;
  const { base, head } = subject;
  const commands = runs.map(({ command }) => command);
  const own = await workOf(trees, { ...subject, alsoOwn: subject.redone });
  const work = subject.alsoOwn?.size ? await workOf(trees, subject) : own;
  if (!own.length && !work.length) return doubts('no_tests', noTests(checked));
  const filter = await TestFilter.for(trees, [head, base], commands.join('\n') || 'true', subject);

  const ownEdits = editsOf(own);
  // The earlier code may bring back tests that the work had leave to remove, such as its doctests.
  const hasUsedLeave = own.some(({ path }) => filter.permits(path));
  const gone = testsGone({
    edits: ownEdits.filter(({ path }) => filter.isNamed(path) || path.endsWith('.rs')),
    files: own.filter(({ path }) => filter.isNamed(path)),
    isSettled: (path) => filter.permits(path) || changedTests?.paths.includes(filter.near(path)) === true,
    near: (path) => filter.near(path),
    results: runs.flatMap(({ tests: now }, at) => {
      const { earlierTests, earlierCode } = trials[at] ?? {};
      const earlier = [earlierTests, hasUsedLeave ? undefined : earlierCode].flatMap((run) =>
        run?.tests ? [run.tests] : [],
      );
      return now && !changedTests ? { now, earlier } : [];
    }),
  });
  // Work with no check claims no proof. It is scanned with the next step that has one, whose work it is part of.
  const scan = { objects: trees.objects, head, filter, allowsStubs: commands.some(wantsTestsRed) };
  const suspect = runs.length ? await signsOfFaking(work === own ? ownEdits : editsOf(work), scan) : [];

  const none = noTests(checked);
  const unrun = none.length ? none : onlySkipped(checked, editsOf(work));
  return [...doubts('suspect', suspect), ...doubts('tests_gone', gone), ...doubts('no_tests', unrun)];
}
