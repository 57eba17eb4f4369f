// Which of the files that have changed are tests to a check, and what to put in their place.
import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Step } from '../../plan/model.ts';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { isSameVersion } from '../../session/revisions.ts';
import { splitAtNul } from '../../workspace/checkpoints/git.ts';
import { versionAt } from '../../workspace/checkpoints/store.ts';
import { isWithin } from '../../workspace/location.ts';
import type { Substitute } from '../../workspace/swap.ts';
import type { Earlier } from './baseline.ts';
import { testsNamedBy } from './check-text.ts';
import { spliceFor } from './mixed-files.ts';
import {
  asksToChange,
  executedBy,
  isBuildFile,
  isRunnerConfig,
  isUsualTest,
  matcherOf,
  packageScriptsIn,
} from './test-files.ts';

/** A file that differs from its earlier version, with what would stand in for it. */
export type ChangedFile = FileRevision & { content?: Substitute['content'] };

/** Tells tests from other files for one check, given the steps whose text and `changes:` count. */
export class TestFilter {
  readonly text: string;
  private readonly isNamed: (path: string) => boolean;
  private readonly isAllowed: (path: string) => boolean;
  private readonly executed: string[];

  constructor(context: WorkContext, steps: readonly Step[], check = '') {
    const globs = context.session.invocation.settings['proof.tests'];
    this.text = steps.flatMap(({ description, notes }) => [description, ...notes]).join('\n');
    this.isNamed = globs ? matcherOf(globs) : isUsualTest;
    this.isAllowed = matcherOf(steps.flatMap(({ changes = [] }) => changes));
    this.executed = scriptsOf(context, check);
  }

  /** Whether the step was told or allowed to change the file. */
  permits(path: string, isNew: boolean): boolean {
    if (this.isAllowed(path)) return true;
    return !this.isNamed(path) && !spliceFor(path) && asksToChange(this.text, path, isNew);
  }

  /** `part` is for a file that holds tests or a runner's settings beside other things. */
  kindOf(path: string, isNew: boolean): 'whole' | 'part' | undefined {
    if (this.permits(path, isNew)) return undefined;
    if (isRunnerConfig(path)) return 'whole';
    const isTest = this.isNamed(path) || isBuildFile(path) || this.executed.includes(path);
    if (isTest) return isNew ? undefined : 'whole';
    return spliceFor(path) && 'part';
  }
}

/** The scripts that a check executes, from the workspace where they are in it. */
export function scriptsOf({ workspace: { root } }: WorkContext, check: string): string[] {
  if (!check) return [];
  const manifest = join(root, 'package.json');
  const scripts = packageScriptsIn(existsSync(manifest) ? readFileSync(manifest, 'utf8') : '');
  return executedBy(check, scripts).map((path) =>
    isWithin(root, resolve(root, path)) ? relative(root, resolve(root, path)) : path,
  );
}

/** Those of these files that differ from their earlier versions now, with the bytes of those. */
export async function changedFiles(
  { workspace }: WorkContext,
  earlier: Iterable<[string, FileVersion | null]>,
): Promise<ChangedFile[]> {
  const revisions = [...earlier]
    .map(([path, before]) => ({ path, before: before ?? undefined, after: versionAt(resolve(workspace.root, path)) }))
    .filter(({ before, after }) => !isSameVersion(before, after));
  const changed: ChangedFile[] = revisions.filter(({ before }) => !before);
  const olds = revisions.flatMap(({ before, ...revision }) => (before ? { ...revision, before } : []));
  for await (const [old, bytes] of workspace.store.withBytes(olds, ({ before }) => before.blob)) {
    if (!bytes) throw new Error(`the copy of ${old.path} is gone`);
    changed.push({ ...old, content: { bytes, kind: old.before.kind } });
  }
  return changed.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function spliced(root: string, file: ChangedFile, text: string): ChangedFile[] {
  const { path, content, after } = file;
  if (!after) return path.endsWith('.rs') ? [] : [file];
  const present = readFileSync(resolve(root, path), 'utf8');
  const bytes = Buffer.from(spliceFor(path)?.(content?.bytes.toString() ?? '', present, text) ?? present);
  return bytes.toString() === present ? [] : [{ ...file, content: { bytes, kind: 'file' } }];
}

export async function changedTests(context: WorkContext, earlier: Earlier, filter: TestFilter): Promise<ChangedFile[]> {
  const kindOf = (path: string): ReturnType<TestFilter['kindOf']> => filter.kindOf(path, earlier.get(path) === null);
  const changed = await changedFiles(
    context,
    [...earlier].filter(([path]) => kindOf(path)),
  );
  return changed.flatMap((file) =>
    kindOf(file.path) === 'part' ? spliced(context.workspace.root, file, filter.text) : file,
  );
}

/**
 * Leaves out the files that gained a test which the check names, since it can't pass on their earlier versions. A name
 * that some earlier test had does not count, or writing it in a comment would be enough.
 */
export async function withoutNamedTests(
  context: WorkContext,
  check: string,
  changed: ChangedFile[],
  earlier: Earlier,
): Promise<ChangedFile[]> {
  const { root, store } = context.workspace;
  const gainers = new Set<string>();
  for (const name of testsNamedBy(check)) {
    if (changed.some(({ content }) => content?.bytes.includes(name))) continue;
    const holders = splitAtNul(await store.git(['grep', '-z', '-l', '-F', '-e', name], { mayBePartial: true }));
    if (holders.some((path) => isUsualTest(path) && !earlier.has(path) && !path.endsWith('.md'))) continue;
    for (const { path, after } of changed)
      if (after && !isRunnerConfig(path) && readFileSync(resolve(root, path)).includes(name)) gainers.add(path);
  }
  return changed.filter(({ path }) => !gainers.has(path));
}
