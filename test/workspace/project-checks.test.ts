import { expect, test } from 'vitest';
import { likelyTestCommand, projectChecks } from '../../src/workspace/project-checks.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const projectOf = (files) => folderWith(scratchFolder(), files).cwd;
const commandsOf = (files) => projectChecks(projectOf(files)).map(({ command }) => command);
const npm = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const USUAL = npm({ lint: 'eslint .', test: 'jest', typecheck: 'tsc' });
const MEMBER = { 'packages/a/package.json': '{"scripts": {"test": "jest", "lint": "eslint --fix ."}}' };
const WORKSPACE = { ...npm({}, { workspaces: ['packages/*'] }), ...MEMBER };
const PYTHON = { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest>=8"]\n[tool.ruff.lint]\n' };

test('each check has its kind, and the tests come first', () => {
  const root = projectOf(USUAL);
  expect(projectChecks(root)).toEqual([
    { kind: 'tests', command: 'npm test' },
    { kind: 'types', command: 'npm run typecheck' },
    { kind: 'lint', command: 'npm run lint' },
  ]);
  expect([likelyTestCommand(root), likelyTestCommand(projectOf({}))]).toEqual(['npm test', undefined]);
});

test.each([
  [{ ...USUAL, 'pnpm-lock.yaml': '' }, ['pnpm test', 'pnpm run typecheck', 'pnpm run lint']],
  [{ ...npm({ test: 'jest' }), 'yarn.lock': '' }, ['yarn test']],
  [{ ...npm({ test: 'jest' }), 'bun.lock': '' }, ['bun run test']],
  [{ ...npm({ test: 'jest' }, { packageManager: 'pnpm@9.0.0' }), 'yarn.lock': '' }, ['pnpm test']],
  [{ 'package.json': '\ufeff{"scripts":\r\n{"test": "jest"}}' }, ['npm test']],
  [{ 'package.json': '{"scripts": ' }, []],
  [{ 'package.json/a': '' }, []],
  [npm({ test: 'vitest' }), ['CI=true npm test']],
  [npm({ test: 'vitest run' }), ['npm test']],
  [npm({ test: 'react-scripts test' }), ['CI=true npm test']],
  [npm({ test: 'jest --watchAll=false', lint: 'oxfmt --check' }), ['npm test', 'npm run lint']],
  [npm({ test: 'jest --watch', 'test:ci': 'jest' }), ['npm run test:ci']],
  [npm({ lint: 'run-p lint:*', 'lint:js': 'eslint --fix .' }), []],
  [npm({ test: 'jest', pretest: 'npm run tidy', tidy: 'prettier --write .' }), []],
  [npm({ lint: 'biome check', check: 'biome check --write' }), ['npm run lint']],
  [{ ...npm({}, { devDependencies: { typescript: '5' } }), 'tsconfig.json': '{}' }, ['npx --no-install tsc --noEmit']],
  [{ ...npm({}, { devDependencies: { typescript: '5' } }), 'tsconfig.json': '{"references": []}' }, []],
  [WORKSPACE, ['npm run test --workspaces --if-present']],
  [{ ...WORKSPACE, 'yarn.lock': '' }, ['yarn workspaces run test']],
  [{ ...WORKSPACE, 'yarn.lock': '', '.yarnrc.yml': '' }, ['yarn workspaces foreach -A run test']],
  [{ ...WORKSPACE, 'bun.lock': '' }, ["bun run --filter '*' test"]],
  [
    { ...npm({ lint: 'turbo lint' }), ...MEMBER, 'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n" },
    ['pnpm -r run test'],
  ],
  [PYTHON, ['python3 -m pytest', 'ruff check --no-fix']],
  [{ ...PYTHON, 'uv.lock': '' }, ['uv run --frozen python -m pytest', 'uv run --frozen ruff check --no-fix']],
  [{ 'pytest.ini': '', 'uv.lock': '', '.venv/bin/python': '' }, ['uv run --no-sync python -m pytest']],
  [{ 'conftest.py': '', 'poetry.lock': '' }, ['poetry run python -m pytest']],
  [{ ...PYTHON, '.venv/bin/python': '' }, ['.venv/bin/python -m pytest', '.venv/bin/python -m ruff check --no-fix']],
  [{ 'tests/test_a.py': 'def test_a(): pass' }, ['python3 -m pytest']],
  [{ 'tests/test_a.py': 'import unittest' }, ['python3 -m unittest discover -s tests']],
  [{ 'tests/test_a.py': 'import unittest', 'tests/__init__.py': '' }, ['python3 -m unittest']],
  [{ 'requirements-dev.txt': 'mypy==1.8\nflake8\n' }, ['mypy .', 'flake8 --extend-exclude .venv,venv']],
  [{ 'pyproject.toml': '[tool.mypy]\nstrict = true\nfiles = ["src"]\n' }, ['mypy']],
  [{ 'pyrightconfig.json': '{}' }, ['pyright']],
  [{ 'pyproject.toml': '[project]\ndependencies = ["mypy_extensions"]' }, []],
  [{ 'Cargo.toml': '[package]' }, ['cargo test']],
  [{ 'Cargo.toml': '[workspace]\n[workspace.lints.clippy]' }, ['cargo test --workspace', 'cargo clippy --workspace']],
  [{ 'go.mod': '', Makefile: 'test:\n\tgo test ./...' }, ['go test ./...', 'go vet ./...']],
  [{ 'pom.xml': '' }, ['mvn -B test']],
  [{ 'pom.xml': '', mvnw: '' }, ['./mvnw -B test']],
  [{ 'build.gradle.kts': '' }, ['gradle test']],
  [{ 'build.gradle': '', gradlew: '' }, ['./gradlew test']],
  [{ 'mix.exs': '', '.rspec': '' }, ['mix test', 'bundle exec rspec']],
  [
    { Makefile: 'check: all\n\t./t\n\nlint typecheck: ## no --fix\n\t./l' },
    ['make check', 'make typecheck', 'make lint'],
  ],
  [{ Makefile: 'test := 1\nlint: tidy\n\t./l\ntidy:\n\n\tblack .\n' }, []],
])('%j has %j', (files, commands) => {
  expect(commandsOf(files)).toEqual(commands);
});

test.each([
  'eslint . --fix',
  'jest --updateSnapshot',
  'tsc -w',
  'jest -u',
  'nodemon -x mocha',
  'ruff format . && pytest',
  'ng test',
  'echo "Error: no test specified" && exit 1',
])('%j is no check', (script) => {
  expect(commandsOf(npm({ test: script }))).toEqual([]);
});
