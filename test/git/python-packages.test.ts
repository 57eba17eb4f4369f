import { expect, test } from 'vitest';
import { dependenciesIn, installsFor } from '../../src/git/checkouts/installers.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const PIP = '.venv/bin/python -m pip';
const INSTALLED = { flask: 'Requires-Dist: Jinja2>=3\nRequires-Dist: six; extra == "old"', jinja2: '', six: '' };

/** The environment is not in the checkout yet when the commands are chosen. */
function command(path: string, before: string, after: string, { files = {}, config = '', isEditable = true } = {}) {
  const [top, source] = [scratchFolder(), scratchFolder()];
  const record = (name) => `lib/python3.11/site-packages/${name}-1.dist-info`;
  folderWith(top, { ...files, ...(after && { [path]: after }) });
  folderWith(source, {
    'pyvenv.cfg': config,
    ...Object.fromEntries(Object.entries(INSTALLED).map(([name, text]) => [`${record(name)}/METADATA`, text])),
    [`${record('shop')}/METADATA`]: 'Requires-Dist: six',
    [`${record('shop')}/direct_url.json`]: `{"dir_info": {"editable": ${isEditable}}}`,
  });
  const manifest = { path, before: dependenciesIn(path, before), after: dependenciesIn(path, after) };
  return installsFor({ top, installed: new Map([['.venv', source]]) }, [manifest])[0]?.command;
}

test.each([
  'dependencies = [LIST]',
  'dependencies = [\r\n  # It\'s needed.\r\n  LIST,\r\n]\r\nname = "shop"',
  'optional-dependencies.tests = [ LIST ]',
  '[project.optional-dependencies]\n"unit-tests" = [LIST]\n\n[tool.ruff]\nselect = ["E"]',
  '[dependency-groups]\ndev = [{ include-group = "lint" }, LIST]',
])('in %j, only what is new is installed, and what is gone is removed', (form) => {
  const [before, after] = ['"flask", "six"', `"flask", 'ms[x]>=2'`].map(
    (list) => `[project]\n${form.replace('LIST', list)}\n`,
  );
  expect(command('pyproject.toml', before, after)).toBe(`${PIP} uninstall -y six && ${PIP} install 'ms[x]>=2'`);
});

test.each([
  ['another package needs it', 'flask\njinja2', 'flask', {}],
  ['a file in requirements/ declares it', 'flask\nsix', 'flask', { 'requirements/dev.txt': 'six' }],
  ['another file declares it', 'flask\nsix', 'flask', { 'pyproject.toml': 'dependencies = ["Six"]' }],
])('a package stays if %s', (_why, before, after, files) => {
  expect(command('requirements.txt', before, after, { files })).toBe(`${PIP} install -r requirements.txt`);
});

test.each(['flask\njinja2', 'flask'])('with %j gone, what only that needed goes too', (before) => {
  expect(command('requirements.txt', before, '')).toBe(`${PIP} uninstall -y flask jinja2`);
});

test('a list that the user never installed is left alone', () => {
  expect(command('docs/requirements.txt', 'mkdocs\npygments\nsix', '')).toBeUndefined();
  const [before, after] = ['"mkdocs"', '"mkdocs", "theme"'].map(
    (list) => `dependencies = ["flask"]\noptional-dependencies.docs = [${list}]`,
  );
  expect(command('pyproject.toml', before, after)).toBeUndefined();
});

test.each([
  [{ config: 'uv = 1' }, 'uv pip install --python .venv/bin/python ms'],
  [{ files: { 'uv.lock': '' } }, `uv sync --locked --inexact && ${PIP} install ms`],
  [{ files: { 'poetry.lock': '' } }, `poetry install --no-interaction && ${PIP} install ms`],
])('with %j, the command is %s', (options, expected) => {
  expect(command('pyproject.toml', '', 'dependencies = ["ms"]', options)).toBe(expected);
});

test.each([
  ['[project.scripts]\nold = "shop:main"', '[project.scripts]\nnew = "shop:main"', 'rm -f .venv/bin/old && '],
  ['version = "1"', 'version = "2"', ''],
])('from %j to %j, the project is installed again if that can be done', (before, after, first) => {
  const files = { 'uv.lock': '' };
  expect(command('pyproject.toml', before, after, { files })).toBe(`${first}{ ${PIP} install -e ./. --no-deps || :; }`);
});

test('a new version does not install a project that the user has not installed', () => {
  expect(command('pyproject.toml', 'version = "1"', 'version = "2"', { isEditable: false })).toBeUndefined();
});

test('with a lock file, a package that has become optional goes', () => {
  const [before, after] = ['dependencies = ["six"]', 'dependencies = []\noptional-dependencies.old = ["six"]'];
  expect(command('pyproject.toml', before, after, { files: { 'uv.lock': '' } })).toBe(
    `${PIP} uninstall -y six && uv sync --locked --inexact`,
  );
});

test("the user's own Python is never touched", () => {
  const manifest = { path: 'requirements.txt', before: '', after: 'ms' };
  expect(installsFor({ top: scratchFolder(), installed: new Map() }, [manifest])).toEqual([]);
});
