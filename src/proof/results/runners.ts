// The test runners whose results Wilk reads. No command is changed for it: a runner is only asked, through the
// environment, for a report beside its usual output. Where that gets lost, its summary still gives the counts.
import { join } from 'node:path';
import { withUnnamed, type Counts, type Status, type TestCase } from './cases.ts';
import { jestCases, junitCases, tapCases } from './formats.ts';

export const PRELOAD_FILE = 'preload.cjs';

/** What one run of a check left. */
export interface Traces {
  /** Those lines of its output that some runner's `lines` match, without colours. */
  output: string;
  /** The texts of the files in the folder for reports whose names match. */
  reports: (name: RegExp) => string[];
  /** The texts of the `TEST-*.xml` that it wrote in the project, under folders whose paths match. */
  projectReports: (folder: RegExp) => string[];
}

export interface Runner {
  name: string;
  /** What to add to a variable, so that the runner writes its report into `folder`, or names each test. */
  asks?: (folder: string) => [variable: string, words: string];
  /** The start of each line of output that `read` needs. */
  lines?: RegExp;
  /** The start of each line that it prints only because it was asked, and that would bury its failures. */
  noise?: RegExp;
  /** Undefined if the runner left no trace. */
  read(traces: Traces): TestCase[] | undefined;
}

const all = (text: string, pattern: RegExp): RegExpExecArray[] => [...text.matchAll(pattern)];

/** From words such as `1 failed, 2 passed`. */
function countsIn([, summary = '']: RegExpExecArray): Counts {
  const sum = (words: string): number =>
    all(summary, new RegExp(`(\\d+) (?:${words})\\b`, 'g')).reduce((total, [, count]) => total + Number(count), 0);
  return {
    passed: sum('passed|passing|xpassed'),
    failed: sum('failed|failing|errors?'),
    skipped: sum('skipped|pending|ignored|todo|xfailed'),
  };
}

/** The tests that lines name. `pattern` has the groups `name`, and `mark` unless they are all failures. */
function namedIn(output: string, pattern: RegExp, marks: Record<string, Status> = {}): TestCase[] {
  return all(output, pattern).map(({ groups: { name = '', mark = '' } = {} }) => ({
    name,
    status: marks[mark] ?? 'failed',
  }));
}

const counted = (cases: TestCase[], summaries: Counts[]): TestCase[] | undefined =>
  summaries.length ? withUnnamed(cases, summaries) : undefined;

/** A runner with a report, and with a summary and a list of failures for when it has none. */
function reported(
  reports: (TestCase[] | undefined)[],
  output: string,
  summary: RegExp,
  failure: RegExp,
): TestCase[] | undefined {
  const [read, summaries] = [reports.filter((cases) => cases !== undefined), all(output, summary).map(countsIn)];
  return read.length ? withUnnamed(read.flat(), summaries) : counted(namedIn(output, failure), summaries);
}

/** node:test counts a file that declares no test as one test, under the file's path. */
const withFilesMarked = (cases: TestCase[]): TestCase[] =>
  cases.map((each) => (/^(?:\/.*|\S+)\.[cm]?[jt]sx?$/.test(each.name) ? { ...each, isFile: true } : each));

const preload: Runner['asks'] = (folder) => ['NODE_OPTIONS', `--require ${JSON.stringify(join(folder, PRELOAD_FILE))}`];

/** For Maven and Gradle. With no report, only their own word says that there was no test. */
function junitIn(folder: RegExp, noTests: RegExp): Runner['read'] {
  return ({ output, projectReports }) => {
    const reports = projectReports(folder);
    return reports.length || noTests.test(output) ? reports.flatMap(junitCases) : undefined;
  };
}

export const RUNNERS: Runner[] = [
  {
    name: 'vitest',
    asks: preload,
    lines: / FAIL | +Tests /,
    read: ({ output, reports }) =>
      reported(
        reports(/^vitest-/).map(jestCases),
        output,
        /^ +Tests {2}(\d.*|no tests)$/gm,
        /^ FAIL .* > (?<name>.+)$/gm,
      ),
  },
  {
    name: 'jest',
    asks: preload,
    lines: /Tests: | {2}● /,
    read: ({ output, reports }) =>
      reported(
        reports(/^jest-/).map(jestCases),
        output,
        /^Tests: +(.*\d+ total)$/gm,
        /^ {2}● (?!Console$|Test suite failed)(?:.* › )?(?<name>.+)$/gm,
      ),
  },
  {
    name: 'mocha',
    lines: / {2}/,
    read({ output }) {
      const summaries = all(output, /^( {2}\d+ passing \(\d+\w+\)(?:\n {2}\d+ (?:pending|failing))*)$/gm);
      const list = output.slice(0, summaries.at(-1)?.index);
      const named = namedIn(list, /^ {2,}(?<mark>[✔✓-]|\d+\)) (?<name>.+?)(?: \(\d+ms\))?$/gm, {
        '✔': 'passed',
        '✓': 'passed',
        '-': 'skipped',
      });
      const counts = summaries.map(countsIn);
      // What a test prints can look like a list too.
      return counted(
        named.filter(({ status }) => counts.some((each) => each[status])),
        counts,
      );
    },
  },
  {
    name: 'node:test, as TAP',
    lines: /TAP version |(?:not )?ok \d|1\.\.\d|# Subtest| {2}/,
    read: ({ output }) =>
      /^TAP version \d+$/m.test(output) && /^1\.\.\d/m.test(output) ? withFilesMarked(tapCases(output)) : undefined,
  },
  {
    name: 'node:test, as a list',
    lines: / *[✔✖﹣▶⚠] |ℹ tests /,
    read({ output }) {
      if (!/^ℹ tests \d+$/m.test(output)) return undefined;
      // Failures are listed a second time at the end, and a suite's name closes it as a test's would.
      const list = output.replace(/^✖ failing tests:$[^]*?(?=^ℹ tests |(?![^]))/gm, '');
      const suites = new Set(all(list, /^( *)▶ (.+)$/gm).map(([, indent, name]) => `${indent}${name}`));
      const rows = all(list, /^( *)([✔✖﹣⚠]) (.+) \([\d.]+ms\)( # .*)?$/gm);
      return withFilesMarked(
        rows.flatMap(([, indent, mark, name = '', directive]): TestCase[] =>
          suites.has(`${indent}${name}`)
            ? []
            : [{ name, status: directive ? 'skipped' : mark === '✔' ? 'passed' : 'failed' }],
        ),
      );
    },
  },
  {
    name: 'pytest',
    asks: (folder) => ['PYTEST_ADDOPTS', JSON.stringify(`--junitxml=${join(folder, 'pytest.xml')}`)],
    lines: /FAILED |=* ?(?:\d+ [a-z]+|no tests ran)\b/,
    read: ({ output, reports }) =>
      reported(
        reports(/^pytest\.xml$/).map(junitCases),
        output,
        /^=* ?((?:\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?),? )+|no tests ran )in \d+\.\d\ds\b/gm,
        /^FAILED \S*?::(?:\w+::)*(?<name>.+?)(?: - .*)?$/gm,
      ),
  },
  {
    name: 'unittest',
    lines: /Ran \d|OK\b|FAILED \(|NO TESTS RAN|FAIL: |ERROR: /,
    read({ output }) {
      const summaries = all(output, /^Ran (\d+) tests? in .*\n(?:OK|FAILED|NO TESTS RAN)(.*)$/gm).map(
        ([, total, rest = '']) => {
          const sum = (words: RegExp): number => all(rest, words).reduce((count, [, each]) => count + Number(each), 0);
          const [failed, skipped] = [sum(/(?:\(failures|errors)=(\d+)/g), sum(/(?:skipped|expected failures)=(\d+)/g)];
          return { passed: Number(total) - failed - skipped, failed, skipped };
        },
      );
      return counted(namedIn(output, /^(?:FAIL|ERROR): (?<name>\w+) \(/gm), summaries);
    },
  },
  {
    name: 'go',
    // A plain -v would also make `go build` and `go vet` print, and -json changes what `go list` prints.
    asks: () => ['GOFLAGS', '-test.v'],
    noise: /=== (?:RUN|PAUSE|CONT|NAME) | *--- PASS: /,
    lines: / *--- [A-Z]+: |(?:ok|FAIL|\?) *\t/,
    read({ output }) {
      const packages = all(output, /^(ok|FAIL|\?) *\t\S+.*$/gm);
      const named = namedIn(output, /^ *--- (?<mark>PASS|FAIL|SKIP): (?<name>\S+) \(/gm, {
        PASS: 'passed',
        SKIP: 'skipped',
      });
      const hasRunTests = packages.some(([line, mark]) => mark === 'ok' && !line.includes('[no tests to run]'));
      // Without -v, a package that passes names no test.
      if (!packages.length || (hasRunTests && named.every(({ status }) => status === 'failed'))) return undefined;
      const parentsOf = (cases: TestCase[]): Set<string> =>
        new Set(cases.flatMap(({ name }) => all(name, /\//g).map(({ index }) => name.slice(0, index))));
      const [parents, ofFailures] = [parentsOf(named), parentsOf(named.filter(({ status }) => status === 'failed'))];
      return named.filter(({ name, status }) => !(status === 'failed' ? ofFailures : parents).has(name));
    },
  },
  {
    name: 'cargo',
    lines: /test /,
    read: ({ output }) =>
      counted(
        namedIn(
          output,
          /^test (?<name>.+?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))? \.\.\. (?<mark>ok|FAILED|ignored)\b/gm,
          { ok: 'passed', ignored: 'skipped' },
        ),
        all(output, /^test result: \w+\. (\d+ passed;.*)$/gm).map(countsIn),
      ),
  },
  {
    name: 'Maven',
    lines: /\[INFO\] (?:No tests to run|Tests are skipped|Tests run: 0,)/,
    read: junitIn(/\/(?:surefire|failsafe)-reports$/, /^\[INFO\] (?:No tests to run|Tests are skipped|Tests run: 0,)/m),
  },
  {
    name: 'Gradle',
    lines: /> Task \S*:test\b/,
    // A module that is up to date has tests that passed, and writes no report.
    read: junitIn(
      /\/test-results\/[^/]+$/,
      /^(?<![^])(?![^]*:test(?: UP-TO-DATE| FROM-CACHE)?$)[^]*^> Task \S*:test (?:NO-SOURCE|SKIPPED)$/m,
    ),
  },
];
