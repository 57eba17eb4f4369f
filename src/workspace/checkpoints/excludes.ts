import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { foldersUpToRepository, stateFolder } from '../../config/paths.ts';
import { holdsHome, isWithin, resolveLinks } from '../location.ts';

/** Left out even where no ignore file says so: large, and made again by a command. */
const INSTALLED = ['node_modules/', '.venv/', '__pycache__/'];

/** The rules of an ignore file above the project, as they read from inside it. */
function rulesFrom(file: string, below: string): string[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split(/\r?\n/) : [];
  return lines.flatMap((line) => {
    const [, sign, pattern = ''] = /^\ufeff?(!?)(.*)$/.exec(line) ?? [];
    if (!below || pattern.startsWith('**/') || !pattern.trimEnd().slice(0, -1).includes('/')) return sign + pattern;
    const anchored = pattern.replace(/^\//, '');
    return anchored.startsWith(`${below}/`) ? sign + anchored.slice(below.length) : [];
  });
}

/** What snapshots leave out beyond the project's own `.gitignore` files, which git reads for itself. */
export function excludesFor(project: string): string {
  // A repository of dotfiles ignores nearly everything, and says nothing about the projects below it.
  const folders = foldersUpToRepository(project)
    .filter((folder) => !holdsHome(folder))
    .reverse();
  const inherited = folders.flatMap((folder) =>
    ['.git/info/exclude', ...(folder === project ? [] : ['.gitignore'])].flatMap((name) =>
      rulesFrom(join(folder, name), relative(folder, project)),
    ),
  );
  const state = resolveLinks(stateFolder());
  const own = isWithin(project, state) ? [`/${relative(project, state).replace(/[*?[\\]/g, '\\$&')}/`] : [];
  return [...INSTALLED, ...inherited, ...own, ''].join('\n');
}
