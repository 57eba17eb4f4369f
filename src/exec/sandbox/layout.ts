import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PROJECT_FILE, configFolder, socketFolder } from '../../config/paths.ts';
import { isWithin, stateFolder } from '../../files/paths.ts';
import type { Place } from '../host.ts';
import { Mounts, bind, emptyFolder, existing, type Mount } from './mounts.ts';
import { keepPrograms } from './path-mounts.ts';

/** Replaced by empty folders, as /tmp is. Most of the machine's sockets are in them. */
const PRIVATE_FOLDERS = ['/var/tmp', '/run'];
/** NixOS keeps its programs under /run. */
const STILL_NEEDED = ['/run/current-system'];
/** What these say is later obeyed outside the sandbox. */
const SETTINGS = [PROJECT_FILE, '.wilk'];

export interface LayoutOptions {
  place: Place;
  /** Whether Wilk's settings in the project can be written. */
  writesSettings?: boolean;
  home: string;
  env: Record<string, string>;
  /** The folder that becomes /tmp. */
  temporary: string;
  caches: Mount[];
  secrets: Mount[];
}

export interface MountLayout {
  mounts: Mounts;
  /** The variables that must change with them. */
  env: Record<string, string>;
}

function projectMounts(cwd: string): Mount[] {
  const [top = cwd] = existing([cwd]);
  const own = (paths: string[]): string[] => paths.filter((path) => isWithin(top, path));
  // As a mount of its own, .git can't be renamed to get at what is read-only in it.
  const git = own(existing([join(top, '.git')], (stats) => stats.isDirectory()));
  for (const folder of git) mkdirSync(join(folder, 'hooks'), { recursive: true });
  const guarded = [...(git.length ? ['.git/hooks', '.git/config'] : ['.git']), ...SETTINGS];
  const readOnly = own(existing(guarded.map((path) => join(top, path))));
  return [...[top, ...git].map((path) => bind('writable', path)), ...readOnly.map((path) => bind('readOnly', path))];
}

function placeMounts({ place: { cwd, binds }, writesSettings }: LayoutOptions): Mount[] {
  const bound = binds.map(({ source, path, isWritable }) => bind(isWritable ? 'writable' : 'readOnly', path, source));
  const files = binds.find(({ path }) => isWithin(path, cwd));
  if (!files) return [...projectMounts(cwd), ...bound];
  const root = join(files.source, relative(files.path, cwd));
  const settings = existing(writesSettings ? [] : SETTINGS.map((name) => join(root, name)))
    .filter((path) => isWithin(files.source, path))
    .map((path) => bind('readOnly', join(files.path, relative(files.source, path)), path));
  return [...bound, ...settings];
}

/** A read-only mount doesn't stop a connection to a socket, so each must be covered. */
function socketsOnDisk(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*/g) ?? [];
  return existing([...new Set(paths)], (stats) => stats.isSocket());
}

/**
 * Commands share /tmp, so one could swap a folder there for a link, and so redirect the next one's mounts. A folder that
 * is itself a mount can't be swapped.
 */
function foldersToPin({ list }: Mounts): string[] {
  const folders = new Set(list.flatMap(({ path }) => /^\/tmp\/[^/]+(?=\/)/.exec(path) ?? []));
  return [...folders].filter((folder) => !list.some(({ path }) => path === folder));
}

/** Decides what a command sees. It is made anew for each, since files and sockets come and go. */
export function layOutMounts(options: LayoutOptions): MountLayout {
  const { place, home, env, temporary, caches, secrets } = options;
  const mounts = new Mounts();
  const emptied = existing([...PRIVATE_FOLDERS, env.XDG_RUNTIME_DIR]);
  mounts.add(bind('private', '/tmp', temporary), ...emptied.map((folder) => emptyFolder('private', folder)));
  const homes = existing([home]).filter((folder) => !mounts.shows(folder) && ![...emptied, '/tmp'].includes(folder));
  mounts.add(...homes.map((folder) => bind('readOnly', folder)), ...caches, ...placeMounts(options));

  // Where the project holds it, a command could otherwise make the folder and write settings there.
  if (isWithin(place.cwd, configFolder())) mkdirSync(configFolder(), { recursive: true });
  const wilksOwn = existing([stateFolder(), configFolder(), socketFolder()]).map((path) => emptyFolder('hidden', path));
  const withheld = [...wilksOwn, ...secrets].filter(({ path }) => path !== place.cwd);
  mounts.add(...STILL_NEEDED.filter((path) => existsSync(path)).map((path) => bind('readOnly', path)));
  const searchPath = env.PATH && keepPrograms(mounts, env.PATH);
  const sockets = socketsOnDisk().map((path) => bind('hidden', path, '/dev/null'));
  const isCovered = ({ path }: Mount): boolean =>
    place.binds.some((each) => each.source !== each.path && isWithin(each.path, path));
  for (const mount of [...withheld, ...sockets]) if (mounts.shows(mount.path) && !isCovered(mount)) mounts.add(mount);

  mounts.add(...foldersToPin(mounts).map((folder) => emptyFolder('hidden', folder)));
  return { mounts, env: { TMPDIR: '/tmp', ...(searchPath && { PATH: searchPath }) } };
}
