import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fateOfOutput } from '../../src/proof/pipes.ts';
import { countsOf, namesOf } from '../../src/proof/results/cases.ts';
import { Recording } from '../../src/proof/results/recording.ts';
import { RUNNERS } from '../../src/proof/results/runners.ts';
import { lacks } from '../support/programs.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';
import { recorded } from './trees.ts';

const VITEST = resolve('node_modules/.bin/vitest');
const suite = (head = '') =>
  `${head}\ndescribe('sums', () => { it('adds', () => {}); it('carries', () => { throw new Error('no'); }); it.skip('rounds', () => {}); });\n`;
const NODE_SUITE = { 'a.test.mjs': suite("import { describe, it } from 'node:test';") };
const PYTEST_SUITE = {
  'test_a.py':
    'import pytest\ndef test_adds(): pass\ndef test_carries(): assert 0\n@pytest.mark.skip\ndef test_rounds(): pass\n',
};
const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const GRADLE_REPORT = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="ATest" tests="3" skipped="1" failures="1" errors="0">
  <properties/>
  <testcase name="adds()" classname="ATest" time="0.01"/>
  <testcase name="carries()" classname="ATest" time="0.0"><failure message="a &lt; b" type="AssertionFailedError">at ATest</failure></testcase>
  <testcase name="rounds()" classname="ATest" time="0.0"><skipped/></testcase>
  <system-out><![CDATA[<testcase name="printed"/>]]></system-out>
</testsuite>`;

/** Each suite has a test that passes, one that fails and one that is skipped. `none` is a check that passes with no test run. */
const ROWS = {
  vitest: { files: { 'a.test.js': suite() }, check: `${VITEST} run --globals`, none: ' -t nothing' },
  jest: { program: 'jest', files: { 'package.json': '{}', 'a.test.js': suite() }, check: 'jest', none: ' -t nothing' },
  mocha: { program: 'mocha', files: { 'test/a.js': suite() }, check: 'mocha', none: ' -g nothing' },
  'node:test, as TAP': { files: NODE_SUITE, check: 'node --test --test-reporter=tap' },
  'node:test, as a list': { files: NODE_SUITE, check: 'node --test --test-reporter=spec' },
  pytest: { program: 'pytest', files: PYTEST_SUITE, check: 'pytest -q', none: ' -k rounds' },
  unittest: {
    program: 'python3',
    files: {
      'test_a.py':
        'import unittest\nclass A(unittest.TestCase):\n  def test_adds(s): pass\n  def test_carries(s): s.fail()\n  @unittest.skip("")\n  def test_rounds(s): pass\n',
    },
    check: 'python3 -m unittest',
    none: ' -k rounds',
    namesOnlyFailures: true,
  },
  go: {
    program: 'go',
    files: {
      'go.mod': 'module a\n',
      'a_test.go':
        'package a\nimport "testing"\nfunc TestSums(t *testing.T) {\nt.Run("adds", func(t *testing.T) {})\nt.Run("carries", func(t *testing.T) { t.Fail() })\n}\nfunc TestRounds(t *testing.T) { t.Skip() }\n',
    },
    check: 'go test -vet=off ./...',
    none: ' -run Nothing',
  },
  cargo: {
    program: 'cargo',
    files: {
      'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n',
      'src/lib.rs': '#[test] fn adds() {}\n#[test] fn carries() { panic!() }\n#[test] #[ignore] fn rounds() {}\n',
    },
    check: 'cargo test --offline --lib',
    none: ' nothing',
  },
  Maven: {
    program: 'mvn',
    files: {
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}</plugins></build></project>`,
      'src/test/java/ATest.java':
        'import org.junit.*;\npublic class ATest { @Test public void adds() {} @Test public void carries() { Assert.fail(); } @Ignore @Test public void rounds() {} }\n',
    },
    check: 'cp -rs /usr/share/maven-repo .m2; mvn -q -o -Dmaven.repo.local=.m2 test',
  },
  Gradle: {
    files: {
      'build.gradle': '',
      'report.xml': GRADLE_REPORT,
      'old/build/test-results/test/TEST-Old.xml': GRADLE_REPORT,
    },
    check:
      'touch -d yesterday old/build/*/*/*; mkdir -p app/build/test-results/test; cp report.xml app/build/test-results/test/TEST-ATest.xml; false',
  },
};

const folderOf = (files) => folderWith(scratchFolder(), files).cwd;
const ONE_EACH = { passed: 1, failed: 1, skipped: 1 };

test('every runner has its row here', () => expect(Object.keys(ROWS)).toEqual(RUNNERS.map(({ name }) => name)));

for (const [name, { program, files, check, none, namesOnlyFailures }] of Object.entries(ROWS))
  test.skipIf(program && lacks(program))(`${name} gives each test's result`, () => {
    const cwd = folderOf(files);
    const { status, output, tests = [] } = recorded(cwd, check);
    expect([status !== 0, countsOf(tests)], output).toEqual([true, ONE_EACH]);
    expect(namesOf(tests, 'failed').join()).toMatch(/carries/);
    expect(namesOf(tests, 'passed').join()).toMatch(namesOnlyFailures ? /^$/ : /adds/);
    if (!none) return;
    const empty = recorded(cwd, check + none);
    expect([empty.status, empty.tests && countsOf(empty.tests).passed], empty.output).toEqual([0, 0]);
  });

describe('where the report is lost, the summary gives the counts and the failures', () => {
  const rows = [
    ['node', ROWS.vitest.files, `NODE_OPTIONS= ${ROWS.vitest.check}`],
    ['jest', ROWS.jest.files, 'jest --json --outputFile=own.json; test -s own.json'],
    ['pytest', PYTEST_SUITE, 'pytest --junitxml=own.xml; test -s own.xml'],
  ] as const;
  for (const [program, files, check] of rows)
    test.skipIf(lacks(program))(`of ${check.replace(VITEST, 'vitest')}`, () => {
      const { tests = [], status, output } = recorded(folderOf(files), check);
      expect([countsOf(tests), namesOf(tests, 'failed').join()], output).toEqual([
        ONE_EACH,
        expect.stringMatching(/carries$/),
      ]);
      expect(status).toBe(Number(program === 'node'));
    });
});

test.skipIf(lacks('make'))('a runner is read behind make and npm, in colour, after a flood of output', () => {
  const scripts = { test: `seq 3000000; FORCE_COLOR=1 node --test --test-reporter=spec` };
  const files = { ...NODE_SUITE, 'package.json': JSON.stringify({ scripts }), Makefile: 'test:\n\tnpm test\n' };
  expect(countsOf(recorded(folderOf(files), 'make test').tests!)).toEqual(ONE_EACH);
});

test("the tests get the user's own NODE_OPTIONS", () => {
  const files = { 'a.test.js': "it('sees', () => expect(process.env.NODE_OPTIONS).toBe('--no-warnings'));" };
  const { status, tests } = recorded(folderOf(files), ROWS.vitest.check, { NODE_OPTIONS: '--no-warnings' });
  expect([status, tests]).toEqual([0, [{ name: 'sees', status: 'passed' }]]);
});

test.skipIf(lacks('go'))('go keeps the flags that the user saved, and only its tests print more', () => {
  const cwd = folderOf({
    'go.mod': 'module a\n',
    'a.go': '//go:build saved\n\npackage a\n',
    env: 'GOFLAGS=-tags=saved\n',
  });
  expect(recorded(cwd, 'go build .', { GOENV: join(cwd, 'env'), GOFLAGS: '' })).toEqual({
    status: 0,
    output: '',
    tests: undefined,
  });
});

test('a report that is a link or a pipe is not read', () => {
  const cwd = folderOf({ 'pom.xml': '', secret: GRADLE_REPORT });
  fs.mkdirSync(join(cwd, 'target/surefire-reports'), { recursive: true });
  const check = 'touch secret; cd target/*; ln -s ../../secret TEST-a.xml; mkfifo TEST-b.xml';
  expect(recorded(cwd, check)).toMatchObject({ status: 0, tests: undefined });
});

test.each([
  ['> Task :test NO-SOURCE', []],
  ['> Task :a:test NO-SOURCE\n> Task :b:test UP-TO-DATE', undefined],
  ['[INFO] No tests to run.', []],
  ['All good: 3 files', undefined],
])('the output %j gives the tests %j', (output, tests) => {
  expect(recorded(folderOf({ output }), 'cat output').tests).toEqual(tests);
});

test.each([
  ["go test -run 'A|B' ./... 2>&1 || exit 1", 'whole'],
  ['npm test | tee log', 'whole'],
  ['cargo test 2>&1 | tail -3', 'cut'],
  ['pytest > /dev/null', 'cut'],
  ['go test ./... | grep -c ok', 'used'],
  ['test "$(jest)" = ok', 'used'],
  ['pytest > log && grep passed log', 'used'],
])('the output of %s is %s', (check, fate) => expect(fateOfOutput(check)).toBe(fate));

test("what go prints only for Wilk doesn't bury its failures", () => {
  const failure = '    a_test.go:9: got é\n--- FAIL: TestB (0.00s)\n';
  const output = Buffer.from(`=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n${failure}`);
  const shown = (check) => new Recording(scratchFolder(), '.', '.', check).withoutNoise(output).toString();
  expect([shown('go test'), shown('go test -v')]).toEqual([failure, output.toString()]);
});

test("a check under Node's permission model still passes", () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  expect(recorded(scratchFolder(), `node ${flag} -e 1`).status).toBe(0);
});
