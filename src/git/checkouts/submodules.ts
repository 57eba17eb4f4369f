import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { removeAll } from '../../files/remove.ts';
import { MODES, Objects, type Entry } from '../objects.ts';
import type { Repository } from '../repository.ts';

export const submodulesAmong = (files: ReadonlyMap<string, Entry>): [path: string, commit: string][] =>
  [...files].filter(([, { mode }]) => mode === MODES.submodule).map(([path, { id }]) => [path, id]);

export const isFilled = (folder: string): boolean => existsSync(join(folder, '.git'));

async function checkOut(repository: Repository, source: string, commit: string, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const git = (args: string[]): Promise<Buffer> => repository.run(args, { cwd: folder });
  await git(['init', '--quiet', '--template=']);
  await git([
    '-c',
    'protocol.version=2',
    '-c',
    'protocol.file.allow=always',
    'fetch',
    '--quiet',
    '--depth=1',
    source,
    commit,
  ]);
  await git(['checkout', '--quiet', '--force', '--detach', commit]);
  for (const [path, inner] of submodulesAmong(await new Objects(git).list(commit)))
    if (isFilled(join(source, path))) await checkOut(repository, join(source, path), inner, join(folder, path));
}

/**
 * A folder under `parent` with a commit of one of the user's submodules, without any edit that they have made to it.
 * Undefined if they have not fetched that commit.
 */
export async function copyOfSubmodule(
  repository: Repository,
  path: string,
  commit: string,
  parent: string,
): Promise<string | undefined> {
  const [source, folder] = [join(repository.top, path), join(parent, commit)];
  if (existsSync(folder)) return folder;
  if (!isFilled(source)) return undefined;
  await removeAll(`${folder}.part`);
  try {
    await checkOut(repository, source, commit, `${folder}.part`);
  } catch {
    return undefined;
  }
  renameSync(`${folder}.part`, folder);
  return folder;
}
