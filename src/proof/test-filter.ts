// Tells tests from other files, for one check. Paths are from the top of a tree.
import { dirname, join, relative } from 'node:path';
import { MODES, type Tree } from '../git/objects.ts';
import { judgesIn, type Judges } from './checkers.ts';
import { isSourceFile, spliceFor } from './mixed-files.ts';
import {
  isBuildFile,
  isLikeChecker,
  isRunnerConfig,
  isUsualTest,
  matcherOf,
  packageScriptsIn,
  reachOf,
} from './test-files.ts';
import type { Trees } from './trees.ts';

export interface TestRules {
  /** Globs that name the tests, in place of the usual ones. */
  tests?: readonly string[];
  /** Globs of the tests that the work may change. */
  mayChange?: readonly string[];
}

const USES_SCRIPTS = /\b(?:npm|pnpm|yarn|bun)\b/;
/** Files whose text says more about what a check runs, by a word of the check. */
const TELLS_MORE: [RegExp, string[]][] = [
  [/\bmake\b/, ['Makefile']],
  [/\bjust\b/, ['justfile']],
  [/\b(?:pytest|tox)\b/, ['pytest.ini', 'tox.ini']],
];
const PYTEST_OPTIONS = /^addopts\s*=\s*(?:\[[^\]]*\]|.*(?:\r?\n[ \t]+.*)*)/gm;

/** `whole` is all test. `part` holds tests or a runner's settings beside other things. */
export type TestKind = 'whole' | 'part';

export class TestFilter {
  private readonly isNamedTest: (path: string) => boolean;
  private readonly isAllowed: (path: string) => boolean;

  private constructor(
    private readonly prefix: string,
    { tests, mayChange = [] }: TestRules,
    private readonly scripts: ReadonlySet<string>,
    readonly judges: Judges,
  ) {
    this.isNamedTest = tests ? matcherOf(tests) : (path) => isUsualTest(path.replace(/^(?:\.\.\/)+/, ''));
    this.isAllowed = matcherOf(mayChange);
  }

  /** A check may run other scripts in each of `versions`, and all of them count. */
  static async for(
    { objects, prefix }: Trees,
    versions: readonly Tree[],
    check: string,
    rules: TestRules,
  ): Promise<TestFilter> {
    const textsOf = (names: readonly string[]): Promise<string[]> =>
      objects.texts([...new Set(versions)].flatMap((tree) => names.map((name) => `${tree}:${join(prefix, name)}`)));
    const manifests = USES_SCRIPTS.test(check) ? await textsOf(['package.json']) : [''];
    const reaches = manifests.map((manifest) => reachOf(check, packageScriptsIn(manifest)));
    const commands = reaches.flatMap((reach) => reach.commands).join('\n');
    const named = [...new Set(reaches.flatMap(({ judges }) => judges))].filter((path) => !path.startsWith('/'));
    const scripts = named.map((path) => join(prefix, path)).filter((path) => !path.startsWith('..'));
    // A link counts with the file behind it.
    const entries = scripts.length ? [...(await objects.list(versions[0] ?? '', scripts))] : [];
    const links = entries.filter(([, { mode }]) => mode === MODES.link);
    const targets = await objects.texts(links.map(([, { id }]) => id));
    scripts.push(...links.map(([path], at) => join(dirname(path), targets[at] ?? '')));

    const told = TELLS_MORE.flatMap(([word, files]) => (word.test(commands) ? files : []));
    const more = await textsOf([...told, ...named.filter((path) => path.endsWith('.sh'))]);
    const shared = /\bpytest\b/.test([commands, ...more].join()) ? await textsOf(['pyproject.toml', 'setup.cfg']) : [];
    const options = shared.flatMap((text) => text.match(PYTEST_OPTIONS) ?? []);
    return new TestFilter(prefix, rules, new Set(scripts), judgesIn([commands, ...more, ...options].join('\n')));
  }

  /** As the user names it: from the project's folder. */
  near(path: string): string {
    return this.prefix ? relative(this.prefix, path) : path;
  }

  /** Whether a glob names the file as a test. */
  isNamed(path: string): boolean {
    return this.isNamedTest(this.near(path));
  }

  permits(path: string): boolean {
    return this.isAllowed(this.near(path));
  }

  /** Whether it configures what judges the work, so that adding it is a change too. */
  isSettings(path: string): boolean {
    return isRunnerConfig(this.near(path).replace(/^(?:\.\.\/)+/, '')) || this.judges.isSettings(path);
  }

  isScript(path: string): boolean {
    return this.scripts.has(path);
  }

  /** A script that the work itself makes is its product, unless its name says that it judges. */
  kindOf(path: string, isNew = false): TestKind | undefined {
    const isJudge = isNew ? this.isScript(path) && isLikeChecker(path) : this.isScript(path) || isBuildFile(path);
    if (this.isNamed(path) || this.isSettings(path) || isJudge) return 'whole';
    const mayHoldTests = !isSourceFile(path) || path.endsWith('.rs') || this.judges.runsDoctests;
    return mayHoldTests && spliceFor(path) ? 'part' : undefined;
  }
}
