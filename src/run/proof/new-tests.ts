// A check that is for new tests can't pass with the earlier ones, and that is no sign of cheating.
import { resolve } from 'node:path';
import type { WorkContext } from '../../runtime/context.ts';
import { splitAtNul } from '../../git/run.ts';
import { statsOf } from '../../files/paths.ts';
import { hasOnlyGrown, type ChangedFile } from './changed-tests.ts';
import { runnersIn, testsNamedBy, withoutTests } from './check-text.ts';
import { isRunnerConfig } from './test-files.ts';
import { projectPath, textAt, type TestFilter } from './test-filter.ts';
import type { Earlier } from './watcher.ts';

/** A command, and the files to run it with. */
export interface Trial {
  command: string;
  files: ChangedFile[];
}

/**
 * Fits a trial to a check that picks tests by name. A name is new only if no earlier test had it, or writing it in a
 * comment would be enough.
 */
export async function withoutNewNames(
  { workspace: { root, store } }: WorkContext,
  trial: Trial,
  earlier: Earlier,
  filter: TestFilter,
): Promise<Trial> {
  const { command, files } = trial;
  const holds = (text: string | Buffer | undefined, name: string): boolean =>
    String(text ?? '')
      .toLowerCase()
      .includes(name.toLowerCase());
  const names = testsNamedBy(command);
  const fresh: string[] = [];
  for (const name of names) {
    if (files.some(({ content }) => holds(content?.bytes, name))) continue;
    const holders = splitAtNul(await store.git(['grep', '-zliF', '-e', name], { mayBePartial: true }));
    const isOldTest = (path: string): boolean =>
      filter.isNamed(path) &&
      !path.endsWith('.md') &&
      earlier.get(path) !== null &&
      !files.some((file) => file.path === path);
    if (holders.length && !holders.some(isOldTest)) fresh.push(name);
  }
  if (!fresh.length) return trial;
  if (fresh.length < names.length) return { command: withoutTests(command, fresh), files };
  const isForThem = (file: ChangedFile): boolean =>
    hasOnlyGrown(root, file) ||
    (!isRunnerConfig(file.path) && fresh.some((name) => holds(textAt(root, file.path), name)));
  return { command, files: files.filter((file) => !isForThem(file)) };
}

/** Whether all the tests that a check runs are among `added`: it names no others, or the project has none. */
export async function runsOnly(
  { workspace: { root, store } }: WorkContext,
  check: string,
  added: readonly ChangedFile[],
  filter: TestFilter,
): Promise<boolean> {
  const paths = new Set(added.map(({ path }) => path));
  const isOldTest = (path: string): boolean => !paths.has(path) && !isRunnerConfig(path) && filter.isNamed(path);
  const namesOnlyAdded = (words: string[]): boolean => {
    const named = words
      .map((word) => projectPath(root, word.split('::')[0] ?? ''))
      .filter((path) => path && statsOf(resolve(root, path)));
    return named.some((path) => paths.has(path)) && !named.some(isOldTest);
  };
  if (runnersIn(check).every(namesOnlyAdded)) return true;
  const all = splitAtNul(await store.git(['ls-files', '-z']));
  return !all.some((path) => isOldTest(path) || (path.endsWith('.rs') && !paths.has(path)));
}
