// Tells tests from other files, for one check and the steps that it belongs to.
import { existsSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { statsOf, isWithin, resolveLinks } from '../../files/paths.ts';
import type { Step } from '../../plan/model.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { judgesOutput, runnersIn } from './check-text.ts';
import { spliceFor } from './mixed-files.ts';
import { asksToChange, asksToChangeProgram, textOf } from './step-text.ts';
import {
  executedBy,
  isBuildFile,
  isLikeChecker,
  isRunnerConfig,
  isUsualTest,
  matcherOf,
  packageScriptsIn,
  takesOverRunner,
} from './test-files.ts';

/** What is built or installed there changes by itself. */
const GENERATED = /(?:^|\/)(?:dist|build|out|lib|target|node_modules|\.venv)\//;

/** Empty unless there is a plain file. */
export function textAt(root: string, path: string): string {
  const file = resolve(root, path);
  return statsOf(file)?.isFile() ? readFileSync(file, 'utf8') : '';
}

/** From the root if it is in the project, as snapshots name it, and otherwise absolute. */
export function projectPath(root: string, path: string): string {
  const absolute = resolve(root, path);
  return isWithin(root, absolute) ? relative(root, absolute) : absolute;
}

/** The scripts that a check executes, given the text of package.json. A link counts with the file behind it. */
function scriptsOf(root: string, check: string, manifest = textAt(root, 'package.json')): string[] {
  const scripts = executedBy(check, packageScriptsIn(manifest)).map((path) => resolve(root, path));
  return [...new Set([...scripts, ...scripts.filter(existsSync).map(resolveLinks)])].map((path) =>
    projectPath(root, path),
  );
}

/** The tests and shell scripts that a check names, which are worth a copy of their own if git ignores them. */
export function testFilesNamedBy({ workspace: { root } }: WorkContext, check: string): string[] {
  const operands = runnersIn(check).flatMap((words) =>
    words.map((word) => projectPath(root, word.split('::')[0] ?? '')),
  );
  const isTest = (path: string): boolean =>
    isUsualTest(path) && !GENERATED.test(path) && statsOf(resolve(root, path))?.isFile() === true;
  return [...scriptsOf(root, check).filter((path) => path.endsWith('.sh') || isTest(path)), ...operands.filter(isTest)];
}

export class TestFilter {
  /** What the steps say. */
  readonly text: string;
  /** Whether a glob names the file as a test. */
  readonly isNamed: (path: string) => boolean;
  private readonly isAllowed: (path: string) => boolean;
  private readonly executed = new Set<string>();
  private readonly root: string;

  constructor(
    { session, workspace }: WorkContext,
    steps: readonly Step[],
    private readonly check = '',
  ) {
    const globs = session.invocation.settings['proof.tests'];
    this.root = workspace.root;
    this.text = textOf(session, steps);
    this.isNamed = globs ? matcherOf(globs) : isUsualTest;
    this.isAllowed = matcherOf(steps.flatMap(({ changes = [] }) => changes));
    if (check) this.addScripts();
  }

  /** Counts what the check executes with this package.json, or by default with the present one. */
  addScripts(manifest?: string): void {
    const isProduct = (path: string): boolean =>
      !isLikeChecker(path) && (judgesOutput(this.check) || asksToChangeProgram(this.text, path));
    const scripts = scriptsOf(this.root, this.check, manifest);
    for (const path of scripts) if (!isProduct(path)) this.executed.add(path);
  }

  /** Whether the step was told or allowed to change the file. */
  permits(path: string, isNew: boolean): boolean {
    if (this.isAllowed(path)) return true;
    return !this.isNamed(path) && !spliceFor(path) && asksToChange(this.text, path, isNew);
  }

  /** `part` is for a file that holds tests or a runner's settings beside other things. */
  kindOf(path: string, isNew: boolean): 'whole' | 'part' | undefined {
    const kind = this.isWhole(path, isNew) ? 'whole' : spliceFor(path) && 'part';
    return kind && !this.permits(path, isNew) ? kind : undefined;
  }

  private isWhole(path: string, isNew: boolean): boolean {
    if (isRunnerConfig(path)) return true;
    if (isNew) return this.isNamed(path) && !this.executed.has(path) && takesOverRunner(textAt(this.root, path));
    return this.isNamed(path) || isBuildFile(path) || this.executed.has(path);
  }
}
