// What a new worktree needs besides its commit's files. All is copied: a link would lead a check back to the checkout.
import { execa } from 'execa';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type Repository } from './repository.ts';
import { splitAtNul } from './run.ts';

const INCLUDE_FILE = '.worktreeinclude';
const MANIFEST =
  /(?:^|\/)(?:package(?:-lock)?\.json|(?:yarn|bun|uv|poetry|Gemfile|composer)\.lock|pnpm-lock\.yaml|requirements[^/]*\.txt|pyproject\.toml)$/;

/** Whether a change to this file can change what has to be installed. */
export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}

/** The `node_modules` folders beside the manifests of a checkout or a worktree, and at its top. */
export async function dependencyFolders(repository: Repository, top: string, commit: string): Promise<string[]> {
  const paths = splitAtNul(await repository.git(['ls-tree', '-r', '-z', '--name-only', commit]));
  const isTracked = (folder: string): boolean => paths.some((path) => path.startsWith(`${folder}/`));
  const beside = paths.filter((path) => basename(path) === 'package.json').map(dirname);
  const folders = [...new Set(['.', repository.prefix, ...beside].map((folder) => join(folder, 'node_modules')))];
  return folders.filter((folder) => existsSync(join(top, folder)) && !isTracked(folder));
}

/** Every `node_modules` of the user's checkout, and the ignored files that its `.worktreeinclude` names. */
export async function pathsToCopy(repository: Repository): Promise<string[]> {
  const ignored = ['ls-files', '-z', '--others', '--ignored'];
  const installed = splitAtNul(
    await repository.git([...ignored, '--directory', '--exclude-standard', '--exclude=node_modules']),
  );
  const paths = installed.map((path) => path.replace(/\/$/, '')).filter((path) => basename(path) === 'node_modules');
  const lists = [...new Set(['', repository.prefix])].filter((folder) =>
    existsSync(join(repository.top, folder, INCLUDE_FILE)),
  );
  if (!lists.length) return paths;
  const named = await repository.git([...ignored, `--exclude-per-directory=${INCLUDE_FILE}`]);
  const included = splitAtNul(await repository.git(['check-ignore', '-z', '--stdin'], { input: named, mayBeNo: true }));
  return [...paths, ...included.filter((path) => !path.split('/').includes('node_modules'))];
}

export async function copyPaths(from: string, to: string, paths: readonly string[]): Promise<void> {
  const cloning = process.platform === 'linux' ? ['--reflink=auto'] : [];
  for (const path of paths.filter((each) => existsSync(join(from, each)))) {
    await rm(join(to, path), { recursive: true, force: true });
    mkdirSync(dirname(join(to, path)), { recursive: true });
    await execa('/bin/cp', ['-a', ...cloning, realpathSync(join(from, path)), join(to, path)]);
  }
}

/** Left out even where no ignore file says so: large, and made again by a command. */
export const INSTALLED = ['node_modules/', '.venv/', '__pycache__/'];
