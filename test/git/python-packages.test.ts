import { expect, test } from 'vitest';
import { dependenciesIn, installsFor } from '../../src/git/checkouts/installers.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const PIP = '.venv/bin/python -m pip';
const INSTALLED = { flask: 'Requires-Dist: Jinja2>=3\nRequires-Dist: six; extra == "old"', jinja2: '', six: '' };

/** The environment is not in the checkout yet when the commands are chosen. */
function command(path: string, before: string, after: string, { files = {}, config = '' } = {}) {
  const [top, source] = [scratchFolder(), scratchFolder()];
  const record = (name) => `lib/python3.11/site-packages/${name}-1.dist-info`;
  folderWith(top, { ...files, ...(after && { [path]: after }) });
  folderWith(source, {
    'pyvenv.cfg': config,
    ...Object.fromEntries(Object.entries(INSTALLED).map(([name, text]) => [`${record(name)}/METADATA`, text])),
    [`${record('shop')}/METADATA`]: 'Requires-Dist: six',
    [`${record('shop')}/direct_url.json`]: '{"dir_info": {"editable": true}}',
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
  [{ files: { 'uv.lock': '' } }, 'uv sync --locked --inexact'],
  [{ files: { 'poetry.lock': '' } }, 'poetry install --no-interaction'],
])('with %j, the command is %s', (options, expected) => {
  expect(command('pyproject.toml', '', 'dependencies = ["ms"]', options)).toBe(expected);
});

test('a new script reinstalls the project, if that can be done', () => {
  expect(command('pyproject.toml', '', '[project.scripts]\nshop = "shop:main"')).toBe(
    `{ ${PIP} install -e ./. --no-deps || :; }`,
  );
});

test("the user's own Python is never touched", () => {
  const manifest = { path: 'requirements.txt', before: '', after: 'ms' };
  expect(installsFor({ top: scratchFolder(), installed: new Map() }, [manifest])).toEqual([]);
});
