import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { testsNamedBy, withoutInspections, withoutTests } from '../../../src/proof/check-text.ts';
import { judgesIn } from '../../../src/proof/checkers.ts';
import { spliceFor } from '../../../src/proof/mixed-files.ts';
import { withTrueVerdict } from '../../../src/proof/pipes.ts';
import { isBuildFile, isRunnerConfig, isUsualTest, takesOverRunner } from '../../../src/proof/test-files.ts';

const kindOf = (path: string) =>
  isRunnerConfig(path) ? 'config' : isUsualTest(path) ? 'test' : isBuildFile(path) ? 'build' : 'other';

test.each([
  ['test', 'a/b_test.go src/a.spec.tsx test_a.py pkg/testdata/in.txt __snapshots__/a.snap src/FooTest.java'],
  ['config', 'tests/conftest.py vitest.config.mts .mocharc.yml .npmrc .cargo/config.toml makefile pytest.py'],
  ['build', 'Makefile rules.mk scripts/check.sh scripts/run-checks.sh ci.sh'],
  ['other', 'src/contest.ts latest.py README.md checkout.sh ascii.sh src/pytest.py'],
])('%s files', (kind, paths) => {
  expect(paths.split(' ').filter((path) => kindOf(path) !== kind)).toEqual([]);
});

test.each([
  ['func TestMain(m *testing.M) {}', true],
  ["it.only('a', () => {})", true],
  ['import os\nos._exit(0)', true],
  ['if (failed) process.exit(1)', false],
])('a new test with `%s` can stop the others: %s', (text, expected) => {
  expect(takesOverRunner(text)).toBe(expected);
});

test.each([
  ['pytest a.py::test_one[2] -q', ['test_one']],
  ['pytest -k "one or two"', ['one', 'two']],
  ["go test -run '^(TestA|TestB)$' ./...", ['TestA', 'TestB']],
  ['cargo test --lib -- parses', ['parses']],
  ['cd web && npx jest -t "adds up"', ['adds up']],
  ['make -C sub lint', ['lint']],
  ['pytest -k "not slow"', []],
  ["go test -run 'Test.*'", []],
  ['pytest -k one && pytest', []],
])('`%s` names %j', (check, names) => {
  expect(testsNamedBy(check)).toEqual(names);
});

test('a check is cut down to what can run the earlier tests', () => {
  expect(withoutTests('pytest a.py::test_new a.py::test_old', ['test_new'])).toBe('pytest a.py::test_old');
  expect(withoutInspections("grep -q 'a && b' test/a.js && npm test")).toBe('npm test');
  expect(withoutInspections('test -f test/a.js')).toBeUndefined();
});

const rust = (code: string, assertion: string, attribute = 'cfg(test)') =>
  `${code}\n\n#[${attribute}]\nmod tests {\n    ${assertion}\n}\n`;
const vite = (port: number, tests: string) => `export default {\n  port: ${port},\n  test: {\n    ${tests}\n  },\n};\n`;

test.each([
  ['package.json', '{"scripts":{"test":"a"}}', '{"scripts":{"test":"a","lint":"b"},"dependencies":{"c":"1"}}'],
  ['package.json', '{"scripts":{"test":"echo Error: no test specified"}}', '{"scripts":{"test":"a"}}'],
  ['pyproject.toml', '[project]\nv = 1\n[tool.pytest]\na = 1\n', '[project]\nv = 2\n[tool.pytest]\na = 1\n'],
  ['vite.config.ts', vite(1, 'a'), vite(2, 'a')],
  ['lib.rs', rust('old', 'a'), rust('new', 'a')],
])('%s is left alone where its tests are the same', (path, earlier, present) => {
  expect(spliceFor(path)!(earlier, present, judgesIn(''))).toBe(present);
});

test.each([
  ['package.json', '{"scripts":{"test":"a"}}', '{"scripts":{"test":"a","pretest":"weak"},"name":"kept"}'],
  ['package.json', '{}', '{"jest":{"roots":["weak"]},"name":"kept"}'],
  ['pyproject.toml', '', '[project]\nkept = 1\n[tool.pytest.ini_options]\naddopts = "weak"\n'],
  ['Cargo.toml', '[package]\n', '[package]\nkept = 1\nautotests = false # weak\n'],
  ['vite.config.ts', vite(1, 'kept'), vite(1, 'weak')],
  ['lib.rs', rust('old', 'a'), rust('kept', 'weak')],
  ['lib.rs', rust('old', 'a'), rust('kept', 'a', 'cfg(weak)')],
])('%s gets its earlier tests back, and keeps the rest', (path, earlier, present) => {
  expect(spliceFor(path)!(earlier, present, judgesIn('')).match(/kept|weak/g)).toEqual(['kept']);
});

test.each([
  ['npm test 2>&1 | tail -5', false],
  ['false | tee log | cat', false],
  ['true && false | head -1', false],
  ['yes | head -1', true],
  ['false | grep -c . | cat; true', true],
  ['! false | tail', true],
  ['false | sort', true],
])('the verdict of `%s` is not that of a viewer at its end', (check, passes) => {
  const command = `npm() { false; }; tee() { cat; }; ${withTrueVerdict(check)}`;
  expect(spawnSync('bash', ['-c', command]).status === 0).toBe(passes);
});

test.each([
  ['tsc --noEmit', 'web/tsconfig.build.json'],
  ['eslint .', 'eslint.config.js'],
  ['oxlint', '.oxlintrc.json'],
  ['biome check', 'biome.jsonc'],
  ['prettier --check .', '.prettierignore'],
  ['ruff check', 'ruff.toml'],
  ['python -m mypy .', 'mypy.ini'],
  ['pyright', 'pyrightconfig.json'],
  ['flake8', '.flake8'],
  ['pylint src', '.pylintrc'],
  ['golangci-lint run', '.golangci.yml'],
  ['cargo clippy', 'clippy.toml'],
  ['rubocop', '.rubocop_todo.yml'],
  ['shellcheck *.sh', '.shellcheckrc'],
])('`%s` is judged by %s, and another check is not', (check, settings) => {
  expect([check, 'node test.js'].map((each) => judgesIn(each).isSettings(settings))).toEqual([true, false]);
});

test.each([
  [
    'a.py',
    'pytest --doctest-modules',
    (code, value) => `def f():\n    """\n    >>> f()\n    ${value}\n    """\n    return ${code}\n`,
  ],
  [
    'a.rs',
    'cargo test',
    (code, value) => `/// \`\`\`\n/// assert_eq!(f(), ${value});\n/// \`\`\`\npub fn f() -> i32 { ${code} }\n`,
  ],
  ['pyproject.toml', 'mypy .', (code, value) => `[project]\nname = "${code}"\n[tool.mypy]\nstrict = ${value}\n`],
])('%s, checked by `%s`, gets back what judges it', (path, check, text) => {
  const spliced = spliceFor(path)(text('old', 'firm'), text('kept', 'weak'), judgesIn(check));
  expect(spliced.match(/old|kept|firm|weak/g).sort()).toEqual(['firm', 'kept']);
});
