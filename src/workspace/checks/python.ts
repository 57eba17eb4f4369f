import type { ProjectFiles } from './project-files.ts';

const MANIFESTS = ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'Pipfile'];
const TEST_FOLDERS = ['tests', 'test', '.'];
const TESTS_LOOKED_AT = 20;

/** Whether the project configures this tool, or depends on it. */
export function usesTool(files: ProjectFiles, tool: string, ...ownFiles: string[]): boolean {
  const requirements = files.list('.').filter((name) => /requirements.*\.txt$/.test(name));
  const mention = new RegExp(`(?:^\\s*|["']|^\\[(?:tool[.:])?)${tool}(?!\\w)`, 'm');
  return files.has(...ownFiles) || mention.test(files.text(...MANIFESTS, ...requirements));
}

/** Runs a tool from the project's environment. `module` puts the project's folder on Python's path, as tests need. */
export function inEnvironment(files: ProjectFiles, command: string, module = false): string {
  const run = module ? `python -m ${command}` : command;
  // Left to itself, uv would rewrite the lock file, and install again what is there.
  if (files.has('uv.lock')) return `uv run ${files.has('.venv') ? '--no-sync' : '--frozen'} ${run}`;
  if (files.has('poetry.lock')) return `poetry run ${run}`;
  const environment = ['.venv', 'venv'].find((folder) => files.has(`${folder}/bin/python`));
  if (environment) return `${environment}/bin/python -m ${command}`;
  return module ? `python3 -m ${command}` : command;
}

export function pythonTests(files: ProjectFiles): string | undefined {
  const run = (command: string): string => inEnvironment(files, command, true);
  if (usesTool(files, 'pytest', 'pytest.ini', 'conftest.py', 'tests/conftest.py')) return run('pytest');
  for (const folder of TEST_FOLDERS) {
    const tests = files.list(folder).filter((path) => /(?:^|\/)test[^/]*\.py$/.test(path));
    if (!tests.length) continue;
    const source = files.text(...tests.slice(0, TESTS_LOOKED_AT));
    if (!/\bunittest\b/.test(source) || /\bpytest\b|^def test/m.test(source)) return run('pytest');
    return run(folder === '.' || files.has(`${folder}/__init__.py`) ? 'unittest' : `unittest discover -s ${folder}`);
  }
  return undefined;
}
