// The files that declare dependencies, and the usual tool that installs from them. Cargo, Go and Maven need no row,
// since each fetches what a build lacks.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersAbove, textAt } from '../../files/paths.ts';
import { quoteWord } from '../../text/shell.ts';
import { isObject, parseJson } from '../../text/json.ts';
import { isVirtualEnvironment } from './installed.ts';
import { pythonCommands, pythonDependencies } from './python-packages.ts';

/** A file whose dependencies are not those that the user has installed from. */
export interface ChangedManifest {
  path: string;
  /** The part of it that declares them, as the user has it and as the commit does. */
  before: string;
  after: string;
}

export interface Install {
  /** From the top of the repository. */
  folder: string;
  command: string;
}

/** A checkout on the disk, with the paths of the packages that it is about to get, and the folder that each comes from. */
interface Site {
  top: string;
  installed: ReadonlyMap<string, string>;
}

interface Installer {
  files: RegExp;
  dependenciesIn(path: string, text: string): string;
  installFor(site: Site, manifest: ChangedManifest): Install | undefined;
}

const NPM_FIELDS = /ependencies$|^(?:overrides|resolutions|workspaces|pnpm)$/;
const NPM_HOOKS = ['preinstall', 'install', 'postinstall'];
const NPM_INSTALL = 'npm install --prefer-offline --no-audit --no-fund';
const NPM_LOCKS = {
  'pnpm-lock.yaml': 'CI=1 pnpm install --frozen-lockfile --prefer-offline',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install --frozen-lockfile',
  'bun.lockb': 'bun install --frozen-lockfile',
  'package-lock.json': NPM_INSTALL,
  'npm-shrinkwrap.json': NPM_INSTALL,
};
/** Without `--inexact`, uv would remove the extras that the user has installed, such as their test runner. */
const PYTHON_LOCKS = { 'uv.lock': 'uv sync --locked --inexact', 'poetry.lock': 'poetry install --no-interaction' };

/** As one command, to be run from the top of the repository. */
export const inFolder = ({ folder, command }: Install): string =>
  folder === '.' ? command : `cd ${quoteWord(`./${folder}`)} && ${command}`;

/** The nearest lock file says which tool installs, and in which folder. */
function byLockFile(top: string, path: string, locks: Record<string, string>): Install | undefined {
  return foldersAbove(path).flatMap((folder) =>
    Object.entries(locks).flatMap(([lock, command]) =>
      existsSync(join(top, folder, lock)) ? { folder, command } : [],
    ),
  )[0];
}

function npmDependencies(file: string, text: string): string {
  const name = basename(file);
  const parsed = name.endsWith('.json') ? parseJson(text) : undefined;
  if (!isObject(parsed)) return text;
  // A release changes the project's own version in its lock file, and no dependency.
  if (name !== 'package.json')
    return JSON.stringify(Object.entries(parsed.packages ?? parsed).filter(([path]) => path));
  const scripts = isObject(parsed.scripts) ? parsed.scripts : {};
  const declared = [
    ...Object.entries(parsed).filter(([key, value]) => NPM_FIELDS.test(key) && Object.keys(value ?? {}).length),
    ...Object.entries(scripts).filter(([key]) => NPM_HOOKS.includes(key)),
    // The other packages of a workspace find it by these.
    ...Object.entries(parsed).filter(([key]) => file !== name && (key === 'name' || key === 'version')),
  ];
  return declared.length ? JSON.stringify(declared.sort(([a], [b]) => a.localeCompare(b))) : '';
}

function npmInstall({ top, installed }: Site, { path, before }: ChangedManifest): Install | undefined {
  const own = dirname(path);
  const isWorkspace = (folder: string): boolean => /"workspaces"/.test(textAt(join(top, folder, 'package.json')));
  const workspace = foldersAbove(path).find(isWorkspace);
  const locked = byLockFile(top, path, NPM_LOCKS);
  const isOfLocked = locked && (locked.folder === own || locked.folder === workspace || /pnpm/.test(locked.command));
  const install = isOfLocked ? locked : { folder: workspace ?? own, command: NPM_INSTALL };
  // A package that the user never installed, such as an example or a test's fixture, isn't installed now either.
  const isNew = !before && !/(?:^|\/)_*(?:tests?|fixtures?|examples?|templates?|vendor)_*\//.test(path);
  const isWanted = install.folder === '.' || isNew || installed.has(join(install.folder, 'node_modules'));
  return isWanted && existsSync(join(top, install.folder, 'package.json')) ? install : undefined;
}

/** Only into a virtual environment of the project's, which is a copy. Any other is the user's own. */
function pythonInstall({ top, installed }: Site, manifest: ChangedManifest): Install | undefined {
  const [[path, source] = []] = foldersAbove(manifest.path).flatMap((folder) =>
    [...installed].filter(([each, files]) => dirname(each) === folder && isVirtualEnvironment(files, '.')),
  );
  if (!path || !source) return undefined;
  const locked = manifest.path.endsWith('.txt') ? undefined : byLockFile(top, manifest.path, PYTHON_LOCKS);
  const sync = locked && (locked.folder === '.' ? locked.command : `(${inFolder(locked)})`);
  const commands = pythonCommands(top, { path, source, sync }, manifest);
  return commands.length ? { folder: '.', command: commands.join(' && ') } : undefined;
}

const INSTALLERS: Installer[] = [
  {
    files:
      /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|patches\/[^/]+\.patch)$/,
    dependenciesIn: npmDependencies,
    installFor: (site, manifest) =>
      npmInstall(site, { ...manifest, path: manifest.path.replace(/patches\/(?=[^/]+$)/, '') }),
  },
  {
    files: /(?:^|\/)(?:pyproject\.toml|[^/]*requirements[^/]*\.txt|requirements\/[^/]+\.txt|(?:uv|poetry)\.lock)$/,
    dependenciesIn: pythonDependencies,
    installFor: pythonInstall,
  },
  {
    files: /(?:^|\/)composer\.lock$/,
    dependenciesIn: (_name, text) => text,
    installFor: (_site, { path }) => ({ folder: dirname(path), command: 'composer install --no-interaction' }),
  },
];

const installerOf = (path: string): Installer | undefined => INSTALLERS.find(({ files }) => files.test(path));

export const isManifest = (path: string): boolean => installerOf(path) !== undefined;

/** The part of a manifest or a lock file that decides what is installed. */
export function dependenciesIn(path: string, text: string): string {
  return installerOf(path)?.dependenciesIn(path, text.replaceAll('\r\n', '\n')) ?? '';
}

/** Each once. */
export function installsFor(site: Site, manifests: readonly ChangedManifest[]): Install[] {
  const installs = manifests.flatMap((manifest) => installerOf(manifest.path)?.installFor(site, manifest) ?? []);
  return [...new Map(installs.map((install) => [`${install.folder} ${install.command}`, install])).values()];
}
