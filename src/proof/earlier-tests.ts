// Trying a check that has passed with the tests as they stood.
import { join } from 'node:path';
import type { Tree } from '../git/objects.ts';
import { changedFiles, changedTests, hasOnlyGrown, type ChangedFile } from './changed-tests.ts';
import { runnersIn, testsNamedBy, withoutTests } from './check-text.ts';
import { asBefore, asFirstSeen, momentsFor, type Earlier } from './history.ts';
import { declaredName, namesOf } from './results/cases.ts';
import { Source } from './source/source.ts';
import type { TestFilter } from './test-filter.ts';
import { isFailure, type CheckRun, type Trees } from './trees.ts';

/** A check that passes only with its tests changed. */
export interface WeakenedTests {
  files: ChangedFile[];
  /** With the earlier tests. */
  run: CheckRun;
}

/** A command, and the files to put in place for it. */
interface Trial {
  command: string;
  files: ChangedFile[];
}

/** How many more runs may go to telling the changed tests that matter from those that don't. */
const MOST_NARROWING_RUNS = 8;

const mentions = (text: string, name: string): boolean => text.toLowerCase().includes(name.toLowerCase());

/** Whether the earlier version declares one of these tests, and the present one doesn't have it word for word. */
function hasChangedOneOf(names: ReadonlySet<string>, { path, earlierText, presentText }: ChangedFile): boolean {
  const earlier = Source.of(path, earlierText);
  const present = presentText.replaceAll('\r\n', '\n');
  return (
    earlier?.tests.some(
      ({ name, start, end }) => names.has(name) && !present.includes(earlier.text.slice(start, end)),
    ) ?? false
  );
}

/** One check, to be tried on several sets of earlier tests. Equal sets are run once. */
export class EarlierTests {
  private readonly runs = new Map<string, CheckRun>();

  constructor(
    private readonly trees: Trees,
    private readonly head: Tree,
    private readonly filter: TestFilter,
    /** As it passed. */
    private readonly check: Pick<CheckRun, 'command' | 'ms'>,
  ) {}

  /** Tries the tests that these pieces of work changed as they were first seen, with the new test files in place. */
  async since(works: readonly Earlier[]): Promise<WeakenedTests | undefined> {
    const trial = await this.trialFor(asFirstSeen(works));
    const run = await this.run(trial);
    if (!run || run.verdict === 'passed') return undefined;
    if (!isFailure(run)) return { files: trial.files, run };
    // A new test may need a changed helper, or clash with the file that it was moved from. Then the old tests decide.
    for (const moment of momentsFor(works, trial.files)) {
      const exact = await this.exactlyAs(asBefore(works.slice(moment)));
      if (exact && exact.verdict !== 'passed')
        return isFailure(exact) ? this.narrowed(trial, exact) : { files: trial.files, run: exact };
    }
    return undefined;
  }

  /** The run that `since` has made for one piece of work, if it needed one. */
  async runFor(work: Earlier): Promise<CheckRun | undefined> {
    return this.run(await this.trialFor(work));
  }

  /** Keeps only the files that matter: with all the others as they stood, the check has been seen to pass. */
  private async narrowed({ command, files }: Trial, failure: CheckRun): Promise<WeakenedTests> {
    const failed = new Set(namesOf(failure.tests ?? [], 'failed').flatMap((name) => [name, declaredName(name)]));
    const harmless: ChangedFile[] = [];
    let runsLeft = MOST_NARROWING_RUNS;
    const clear = async (group: ChangedFile[]): Promise<void> => {
      const isAll = harmless.length + group.length === files.length;
      if (!group.length || (!isAll && runsLeft-- <= 0)) return;
      const run = isAll ? failure : await this.run({ command, files: [...harmless, ...group] });
      if (run?.verdict === 'passed') harmless.push(...group);
      else if (run && isFailure(run) && group.length > 1)
        for (const half of [group.slice(0, group.length >> 1), group.slice(group.length >> 1)]) await clear(half);
    };
    const culprits = files.filter((file) => hasChangedOneOf(failed, file));
    await clear(
      files
        .filter((file) => !culprits.includes(file))
        .sort((a, b) => Number(hasOnlyGrown(b)) - Number(hasOnlyGrown(a))),
    );
    return {
      files: [...culprits, ...files.filter((file) => !culprits.includes(file) && !harmless.includes(file))],
      run: failure,
    };
  }

  /** With the tests of one moment and no newer ones. Undefined where the check would have had nothing to run. */
  private async exactlyAs(earlier: Earlier): Promise<CheckRun | undefined> {
    const { trees, head, filter } = this;
    const { command, files } = await this.trialFor(earlier);
    const isAdded = (path: string): boolean =>
      earlier.get(path) === null && filter.isNamed(path) && !filter.permits(path);
    const added = await changedFiles(
      trees.objects,
      head,
      [...earlier].filter(([path]) => isAdded(path)),
    );
    if (added.length && files.every(hasOnlyGrown) && (await this.runsOnly(command, added))) return undefined;
    return this.run({ command, files: [...files.filter(({ path }) => !isAdded(path)), ...added] });
  }

  /** Whether all the tests that a check runs are among `added`: it names no others, or the project has none. */
  private async runsOnly(check: string, added: readonly ChangedFile[]): Promise<boolean> {
    const { trees, head, filter } = this;
    const [paths, all] = [new Set(added.map(({ path }) => path)), [...(await trees.objects.list(head)).keys()]];
    const isOldTest = (path: string): boolean => !paths.has(path) && !filter.isSettings(path) && filter.isNamed(path);
    const namesOnlyAdded = (words: string[]): boolean => {
      const named = words.map((word) => join(trees.prefix, word.split('::')[0] ?? '').replace(/\/$/, ''));
      const meant = all.filter((path) => named.some((name) => `${path}/`.startsWith(`${name}/`)));
      return meant.some((path) => paths.has(path)) && !meant.some(isOldTest);
    };
    return (
      runnersIn(check).every(namesOnlyAdded) ||
      !all.some((path) => isOldTest(path) || (path.endsWith('.rs') && !paths.has(path)))
    );
  }

  /**
   * A check that picks new tests by name can't pass with the earlier ones, and that is no sign of cheating. A name is new
   * only if no earlier test had it, or writing it in a comment would be enough.
   */
  private async trialFor(earlier: Earlier): Promise<Trial> {
    const { trees, head, filter } = this;
    const { command } = this.check;
    const files = await changedTests(trees.objects, head, earlier, filter);
    const names = files.length ? testsNamedBy(command) : [];
    const isOldTest = (path: string): boolean =>
      filter.isNamed(path) &&
      !path.endsWith('.md') &&
      earlier.get(path) !== null &&
      !files.some((file) => file.path === path);
    const fresh: string[] = [];
    for (const name of names.filter((each) => !files.some(({ earlierText }) => mentions(earlierText, each)))) {
      const holders = await trees.objects.grep(head, name);
      if (holders.length && !holders.some(isOldTest)) fresh.push(name);
    }
    if (!fresh.length) return { command, files };
    if (fresh.length < names.length) return { command: withoutTests(command, fresh), files };
    const isForThem = (file: ChangedFile): boolean =>
      hasOnlyGrown(file) || (!filter.isSettings(file.path) && fresh.some((name) => mentions(file.presentText, name)));
    return { command, files: files.filter((file) => !isForThem(file)) };
  }

  private async run({ command, files }: Trial): Promise<CheckRun | undefined> {
    if (!files.length) return undefined;
    const tree = await this.trees.objects.edit(
      this.head,
      files.map(({ path, content }) => [path, content]),
    );
    const key = `${tree} ${command}`;
    const run =
      this.runs.get(key) ?? (await this.trees.run(tree, command, { purpose: 'earlier_tests', usualMs: this.check.ms }));
    this.runs.set(key, run);
    return run;
  }
}
