// Which untracked files are installed packages, which are caches, and which the user wants in every checkout.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveLinks, statsOf } from '../../files/paths.ts';
import type { Repository } from '../repository.ts';
import { splitAtNul } from '../../text/fields.ts';

const INCLUDE_FILE = '.worktreeinclude';

/** Never committed or copied for undo, even where no ignore file says so: large, and made again by a command. */
export const ALWAYS_IGNORED = ['node_modules/', '.venv/', '__pycache__/'];

const PACKAGES =
  /(?:^|\/)(?:node_modules|[^/]+\.egg-info|\.pnp\.[\w.]+|\.yarn(?:\/(?:cache|unplugged|install-state\.gz))?|vendor\/bundle)$/;
/** A folder that holds one of these is a virtual environment, or Composer's. */
const ENVIRONMENT_SIGNS = ['pyvenv.cfg', 'conda-meta'];
const PACKAGE_SIGNS = [...ENVIRONMENT_SIGNS, 'composer/installed.json'];

const CACHES =
  /(?:^|\/)(?:__pycache__|\.(?:cache|pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|turbo|nx|vite|vite-temp|parcel-cache|gradle|eslintcache|wilk-aside[^/]*)|[^/]+\.(?:pyc|tsbuildinfo))(?:\/|$)/;

const holds = (top: string, path: string, signs: readonly string[]): boolean =>
  signs.some((sign) => existsSync(join(top, path, sign)));

export const isVirtualEnvironment = (top: string, path: string): boolean => holds(top, path, ENVIRONMENT_SIGNS);

export function isPackages(top: string, path: string): boolean {
  return PACKAGES.test(path) || holds(top, path, PACKAGE_SIGNS);
}

export const isCacheByName = (path: string): boolean => CACHES.test(path);

/** Cargo and others tag their caches. */
export function isCache(top: string, path: string): boolean {
  return CACHES.test(path) || holds(top, path, ['CACHEDIR.TAG']);
}

/** Lists what is untracked, with a folder that is all so as one entry. */
export const LIST_UNTRACKED = ['ls-files', '-z', '--others', '--directory'];

export const pathsIn = (listing: Buffer | string): string[] =>
  splitAtNul(listing).map((path) => path.replace(/\/$/, ''));

/** The modules that a Python project's manifest names. An ignored one, such as `_version.py`, is written by installing it. */
function modulesOfManifests({ top, prefix }: Repository): string[] {
  return ['pyproject.toml', 'setup.py']
    .map((name) => join(top, prefix, name))
    .filter((file) => statsOf(file)?.isFile())
    .flatMap((file) => readFileSync(file, 'utf8').match(/(?<=["'])(?:\w[\w-]*\/)*\w+\.py(?=["'])/g) ?? [])
    .map((path) => join(prefix, path))
    .filter((path) => statsOf(join(top, path))?.isFile() && resolveLinks(join(top, path)) === join(top, path));
}

async function namedByIncludeFile(repository: Repository): Promise<string[]> {
  if (!['', repository.prefix].some((folder) => existsSync(join(repository.top, folder, INCLUDE_FILE)))) return [];
  const named = await repository.run([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    `--exclude-per-directory=${INCLUDE_FILE}`,
  ]);
  return splitAtNul(named);
}

/** The ignored files of the user's checkout that its `.worktreeinclude` names, or that installing the project wrote. */
export async function includedFiles(repository: Repository): Promise<string[]> {
  const named = new Set([...(await namedByIncludeFile(repository)), ...modulesOfManifests(repository)]);
  if (!named.size) return [];
  const input = [...named].map((path) => `${path}\0`).join('');
  const ignored = await repository.run(['check-ignore', '-z', '--stdin'], { input, mayBeNo: true });
  return pathsIn(ignored).filter((path) => !path.split('/').includes('node_modules'));
}
