// What would lead a command in a checkout of Wilk's back to the user's files, unless it is mounted at their path.
import { execa } from 'execa';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin, statsOf } from '../../files/paths.ts';
import type { Repository } from '../repository.ts';
import { isVirtualEnvironment } from './installed.ts';
import { pathsUnder, packageLinks } from '../../files/package-links.ts';

/** Where Poetry, Pipenv and virtualenvwrapper keep environments, in the home folder. */
const ENVIRONMENT_HOMES = ['.cache/pypoetry/virtualenvs', '.local/share/virtualenvs', '.virtualenvs'];
const SITE_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';

async function editableInstall({ top, prefix, env }: Repository): Promise<string | undefined> {
  const isPython = ['', prefix].some((folder) =>
    ['pyproject.toml', 'setup.py'].some((name) => existsSync(join(top, folder, name))),
  );
  if (!isPython) return undefined;
  const asked = await Promise.all(
    ['python', 'python3'].map((python) => execa(python, ['-I', '-c', SITE_FOLDERS], { env, cwd: top, reject: false })),
  );
  const managed = ENVIRONMENT_HOMES.flatMap((folder) => pathsUnder(join(env.HOME ?? '/', folder)))
    .flatMap((venv) => pathsUnder(join(venv, 'lib')))
    .map((python) => join(python, 'site-packages'));
  return [...asked.flatMap(({ failed, stdout }) => (failed ? [] : stdout.split('\n'))), ...managed]
    .flatMap(pathsUnder)
    .filter((file) => /\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$/.test(file) && statsOf(file)?.isFile())
    .find((file) => readFileSync(file, 'utf8').includes(top));
}

/** Names the first way back that there is. `commands` are those that will be run. */
export async function wayBack(
  repository: Repository,
  installed: readonly string[],
  commands: readonly string[],
): Promise<string | undefined> {
  const { top } = repository;
  const venv = installed.find((path) => isVirtualEnvironment(top, path));
  if (venv) return `the virtual environment ${venv}`;
  if (commands.some((command) => command.includes(top))) return `a command that names ${top}`;
  // An absolute link into the checkout stays one in a copy, and a relative link out of it would lead nowhere.
  const misleading = packageLinks(top, installed).find(
    ({ link, target }) => isAbsolute(target) === isWithin(top, resolve(dirname(link), target)),
  );
  if (misleading) return `the link ${misleading.link}`;
  const editable = await editableInstall(repository);
  return editable && `the editable install ${editable}`;
}

/** Whether a tracked file, such as a script, may reach the checkout by its path. */
export async function namesCheckout(repository: Repository): Promise<boolean> {
  return (await repository.git(['grep', '-lIF', '-e', repository.top], { mayBeNo: true })) !== '';
}
