// What in and around the user's folder is later obeyed outside the sandbox, and so must not be written from it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { PROJECT_SETTINGS, foldersUpToRepository } from '../../config/paths.ts';
import { pathOutside, holdsHome, isWithin, statsOf } from '../../files/paths.ts';
import { entriesOf, smallText } from '../../files/walk.ts';
import { withoutGitPointers } from '../environment.ts';
import { splitAtNul } from '../../text/fields.ts';
import { existing } from './mounts.ts';
import type { SandboxSettings } from './settings.ts';

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|jar|(?:ba|z)?sh)$/;

export interface Repositories {
  /** The top of the project's repository, or else the project. */
  top: string;
  /** Where the project, its submodules and the repositories right inside it have their `.git`, or would have. */
  gitEntries: string[];
  /** What git needs to read the project's repository, wherever that is. */
  folders: string[];
  /** The files that git takes its settings from. */
  gitSettings: string[];
}

export interface Guarded extends Repositories {
  gitFolders: string[];
  hooks?: string;
  /** These can't be written, or made. */
  paths: string[];
}

/** A `.git` may be a file that names the directory, and that may share another, and borrow the objects of more. */
function gitFoldersAt(entry: string): string[] {
  const named = /^gitdir: (.+)/.exec(smallText(entry))?.[1];
  const own = named ? resolve(dirname(entry), named) : entry;
  const common = resolve(own, smallText(join(own, 'commondir')).trim());
  const borrowed = smallText(join(common, 'objects/info/alternates')).split('\n').filter(Boolean);
  return existing([common, own, ...borrowed.map((path) => resolve(common, 'objects', path))]);
}

function submodulesOf(folder: string): string[] {
  return [...smallText(join(folder, '.gitmodules')).matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)]
    .map(([, path = '']) => resolve(folder, path))
    .filter((path) => path !== folder && isWithin(folder, path) && !statsOf(path)?.isSymbolicLink())
    .flatMap((path) => [path, ...submodulesOf(path)]);
}

type GitSetting = Record<'file' | 'name' | 'value', string>;

const stampOf = (files: string[]): string => files.map((file) => statsOf(file)?.ctimeMs).join();
const settingsByTop = new Map<string, { files: string[]; stamp: string; settings: GitSetting[] }>();

/** Asks git only when one of the files has changed, since this is needed for every command. */
export function gitSettingsOf(top: string, env: Record<string, string>): GitSetting[] {
  const known = settingsByTop.get(top);
  if (known && stampOf(known.files) === known.stamp) return known.settings;
  const options = { cwd: top, env: { ...withoutGitPointers(env), PATH: pathOutside(top, env.PATH) }, timeout: 10_000 };
  const fields = splitAtNul(spawnSync('git', ['config', '--list', '--show-origin', '-z'], options).stdout ?? '');
  const settings = fields.flatMap((origin, at) => {
    const [name = '', ...value] = fields[at + 1]?.split('\n') ?? [];
    const file = resolve(top, origin.slice('file:'.length));
    return at % 2 === 0 && origin.startsWith('file:') ? { file, name, value: value.join('\n') } : [];
  });
  const usual = [join(top, '.git/config'), join(env.HOME || homedir(), '.gitconfig')];
  const files = [...new Set([...usual, ...settings.map(({ file }) => file)])];
  settingsByTop.set(top, { files, stamp: stampOf(files), settings });
  return settings;
}

function pathsNamed(name: RegExp, top: string, env: Record<string, string>): string[] {
  const named = gitSettingsOf(top, env).filter((setting) => name.test(setting.name) && setting.value);
  return named.map(({ file, name: key, value }) =>
    resolve(
      key.startsWith('include') ? dirname(file) : top,
      value.replace(/^~(?=\/)/, () => env.HOME || homedir()),
    ),
  );
}

/** Ask before any command has run: one could make a repository that names whatever it wants to see. */
export function repositoriesOf(project: string, env: Record<string, string>): Repositories {
  const found = foldersUpToRepository(project).at(-1) ?? project;
  // A repository of dotfiles is the home folder's, and hidden with it.
  const top = holdsHome(found) ? project : found;
  const children = entriesOf(project).filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'));
  const inside = children.map(({ name }) => join(project, name)).filter((path) => existsSync(`${path}/.git`));
  const settings = gitSettingsOf(top, env).map(({ file }) => file);
  return {
    top,
    gitEntries: [...new Set([top, ...submodulesOf(top), project, ...inside])].map((folder) => join(folder, '.git')),
    folders: [top, ...gitFoldersAt(join(top, '.git'))],
    gitSettings: [...new Set([...settings, ...pathsNamed(/^core\.(?:excludes|attributes)file$/, top, env)])],
  };
}

export function guardedIn(project: string, repositories: Repositories, settings: SandboxSettings): Guarded {
  const { top, gitEntries } = repositories;
  const { env, runOutside = [] } = settings;
  const gitFolders = [...new Set(gitEntries.flatMap(gitFoldersAt))];
  const hooks = pathsNamed(/^core\.hookspath$/, top, env).at(-1) ?? (gitFolders[0] && join(gitFolders[0], 'hooks'));
  // Husky's hooks only start the user's, which are in the folder above.
  const hookFolders = hooks ? [basename(hooks) === '_' ? dirname(hooks) : hooks] : [];
  const linkedHooks = hookFolders.flatMap((folder) =>
    entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : [])),
  );
  const scripts = existing(
    runOutside.filter(Boolean).map((word) => resolve(project, word)),
    (stats) => stats.isFile(),
  ).filter((path) => SCRIPT.test(path) || (statsOf(path)?.mode ?? 0) & 0o100);
  const paths = [
    ...PROJECT_SETTINGS.map((name) => join(project, name)),
    ...gitEntries.filter((entry) => statsOf(entry)),
    ...gitFolders,
    ...hookFolders,
    ...linkedHooks,
    ...pathsNamed(/^include(?:if\..*)?\.path$/, top, env),
    ...scripts,
  ];
  return { ...repositories, gitFolders, hooks, paths: [...new Set(paths)] };
}
