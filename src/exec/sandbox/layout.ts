// Decides what a command sees.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { PROJECT_SETTINGS, configFolder, socketFolder } from '../../config/paths.ts';
import { secretFileVariables } from '../../config/secret-variables.ts';
import { isWithin, stateFolder, statsOf } from '../../files/paths.ts';
import { readProc } from '../../files/proc.ts';
import { entriesOf, smallText } from '../../files/walk.ts';
import type { LaunchOptions, Place } from '../host.ts';
import type { Caches } from './caches.ts';
import { Guard } from './guard.ts';
import type { Guarded } from './guarded.ts';
import { Mounts, bind, emptyFolder, existing, type Mount } from './mounts.ts';
import { inHome, secretMounts, secretsIn, settingsFiles, withoutSecrets, type FileWith } from './secrets.ts';
import type { SandboxSettings } from './settings.ts';
import { CERTIFICATE_VARIABLES, TOOLCHAINS, TOOLCHAIN_VARIABLES } from './toolchains.ts';
import { View } from './view.ts';

/** Replaced by empty folders, as /tmp is. Most of the machine's sockets are in them. */
const PRIVATE_FOLDERS = ['/var/tmp', '/run'];
/** Under WSL, the user's other home folder is in here. */
const WINDOWS_HOMES = '/mnt/c/Users';
/** NixOS keeps its programs under /run. */
const STILL_NEEDED = ['/run/current-system'];
/** Git reads a large file through git-lfs, which stores a copy as it does. */
const OWN_LFS_STORE = '\n[lfs]\n\tstorage = /tmp/.git-lfs\n';

export const homeOf = (env: Record<string, string>): string => env.HOME || homedir();

export interface SurroundingsOptions {
  place: Place;
  /** With the command's own environment. */
  settings: SandboxSettings;
  /** For the user's own folder. */
  guarded?: Guarded;
  libraries: readonly string[];
  /** The folder that becomes /tmp. */
  temporary: string;
  caches: Caches;
  fileWith: FileWith;
}

/** All that is around the place. It seldom changes, so commands can share it. */
export interface Surroundings {
  mounts: readonly Mount[];
  /** The real paths that the user has named. */
  named: readonly string[];
  /** The variables that must change with the mounts. */
  env: Record<string, string>;
}

const wilksOwn = (): string[] => existing([stateFolder(), configFolder(), socketFolder()]);
export const isWilksOwn = (path: string): boolean => wilksOwn().some((folder) => isWithin(folder, path));

/** Where the project is the home folder itself, its dot-files are what can be hidden. */
function hiddenHome(home: string, root: string, fileWith: FileWith): Mount[] {
  if (home !== root) return [emptyFolder('hidden', home)];
  return entriesOf(home)
    .filter((entry) => /^\.(?!git$|gitignore$|wilk)/.test(entry.name) && !entry.isSymbolicLink())
    .map((entry) => {
      const path = join(home, entry.name);
      return entry.isDirectory() ? emptyFolder('hidden', path) : bind('hidden', path, fileWith(''));
    });
}

function isCoveredBy({ binds }: Place, { path }: Mount): boolean {
  return binds.some((each) => each.source !== each.path && isWithin(each.path, path));
}

export function layOutSurroundings(options: SurroundingsOptions): Surroundings {
  const { place, guarded, libraries, temporary, caches, fileWith } = options;
  const { env, read = [], passed = [], agentFolders = [] } = options.settings;
  const [home = '/'] = existing([homeOf(env)]);
  const project = bind('writable', place.binds[0]?.path ?? existing([place.cwd])[0] ?? place.cwd);
  const mounts = new Mounts();
  const emptied = existing([...PRIVATE_FOLDERS, env.XDG_RUNTIME_DIR]);
  mounts.add(bind('private', '/tmp', temporary), ...emptied.map((folder) => emptyFolder('private', folder)));
  if (![...emptied, '/', '/tmp'].includes(home)) mounts.add(...hiddenHome(home, project.path, fileWith));
  mounts.add(...existing([WINDOWS_HOMES]).map((path) => emptyFolder('hidden', path)), ...caches.mounts, project);

  const view = new View(mounts, home);
  const valuesOf = (names: readonly string[]): string[] => names.flatMap((name) => env[name]?.split(':') ?? []);
  const secretFiles = secretFileVariables(env);
  const asked = [
    ...read.map((path) =>
      resolve(
        place.cwd,
        path.replace(/^~(?=\/|$)/, () => home),
      ),
    ),
    ...secretFiles.flatMap(([name, path]) => (passed.includes(name) ? path : [])),
  ];
  const named = [
    ...asked.map((path) => view.show(path, { isNamed: true })),
    ...valuesOf(CERTIFICATE_VARIABLES).map((path) => view.show(path)),
  ].filter((path) => path !== undefined);
  for (const path of [homeOf(env), place.cwd, ...caches.paths]) view.follow(path);
  const repository = guarded?.folders ?? [];
  const needed = [...STILL_NEEDED, ...inHome(TOOLCHAINS, env), ...valuesOf(TOOLCHAIN_VARIABLES), ...libraries];
  for (const path of [...repository, ...needed]) view.show(path);
  const searchPath = env.PATH && view.showPrograms(env.PATH);
  const settings = [...settingsFiles(env), ...(guarded?.gitSettings ?? [])].filter(
    (path) => !guarded?.gitFolders.some((folder) => isWithin(folder, path)),
  );
  const files = [...new Set(settings.flatMap((path) => (statsOf(path) && view.show(path)) ?? []))];

  // Where the project holds it, a command could otherwise make the folder and write settings there.
  if (isWithin(place.cwd, configFolder())) mkdirSync(configFolder(), { recursive: true });
  const others = [...view.shown].filter((path) => !repository.includes(path) && !named.includes(path));
  const found = others.map((path) => secretsIn(path, { isDeep: existing([...libraries]).includes(path) }));
  const outside = existing([...secretFiles.map(([, path]) => path), ...agentFolders]).filter(
    (path) => mounts.kindAt(path) !== 'writable',
  );
  const secrets = secretMounts(
    {
      stores: [...found.flatMap(({ stores }) => stores), ...outside],
      settings: [...files, ...found.flatMap(({ settings }) => settings)],
    },
    options.settings,
    fileWith,
  ).filter(({ path }) => !named.includes(path));
  for (const mount of [...wilksOwn().map((path) => emptyFolder('hidden', path)), ...secrets])
    if (mounts.shows(mount.path) && mount.path !== place.cwd && !isCoveredBy(place, mount)) mounts.replace(mount);
  view.addLinks();
  return {
    mounts: mounts.list.filter((mount) => mount !== project),
    named,
    env: { TMPDIR: '/tmp', ...(searchPath && { PATH: searchPath }) },
  };
}

export interface LayoutOptions extends Pick<LaunchOptions, 'writesSettings' | 'onlyReads'> {
  place: Place;
  surroundings: Surroundings;
  guarded?: Guarded;
  fileWith: FileWith;
}

export interface Layout {
  mounts: Mounts;
  guard: Guard;
}

/** Git's settings less their tokens, and rules that keep `git clean` away from the placeholders. */
function gitFileMounts({ gitFolders }: Guarded, { placeholders }: Guard, fileWith: FileWith): Mount[] {
  const rewritten = (path: string, rewrite: (text: string) => string): Mount[] => {
    const text = smallText(path);
    return text && rewrite(text) !== text && statsOf(path)?.isFile()
      ? [bind('readOnly', path, fileWith(rewrite(text)))]
      : [];
  };
  const rules = placeholders.map((path) => `\n${relative(dirname(path), path)}/`).join('');
  return gitFolders.flatMap((folder, at) => [
    ...rewritten(
      join(folder, 'config'),
      (text) => withoutSecrets(text) + (statsOf(join(folder, 'lfs')) ? OWN_LFS_STORE : ''),
    ),
    ...(at === 0 ? rewritten(join(folder, 'info/exclude'), (text) => text + rules) : []),
  ]);
}

function layOutProject({ place, onlyReads }: LayoutOptions, guarded: Guarded): [Mount[], Guard] {
  const [root = place.cwd] = existing([place.cwd]);
  const guard = new Guard(
    root,
    root,
    entriesOf(root).every(({ name }) => name === '.git'),
  );
  if (!onlyReads) {
    for (const path of guarded.paths) guard.protect(path);
    for (const entry of guarded.gitEntries) if (isWithin(root, entry) && !statsOf(entry)) guard.inspectIfMade(entry);
  }
  const files = bind(onlyReads ? 'readOnly' : 'writable', root);
  return [[files, ...guard.mounts], guard];
}

function layOutCheckout({ place: { cwd, binds }, writesSettings }: LayoutOptions): [Mount[], Guard] {
  const { source = cwd, path = cwd } = binds[0] ?? {};
  const guard = new Guard(source, path);
  const names = relative(path, cwd).split('/').filter(Boolean);
  const folders = writesSettings ? [] : [source, ...names.map((_, end) => join(source, ...names.slice(0, end + 1)))];
  for (const file of folders.flatMap((folder) => PROJECT_SETTINGS.map((name) => join(folder, name)))) {
    if (statsOf(file)) guard.protect(file);
    else guard.dropIfMade(file);
  }
  return [guard.mounts, guard];
}

/** A read-only mount doesn't stop a connection to a socket, so each must be covered. */
function socketsOnDisk(): string[] {
  const paths =
    Buffer.from(readProc('net/unix'), 'latin1')
      .toString()
      .match(/(?<= )\/.*/g) ?? [];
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

/** It is made anew for each command, since files and sockets come and go. */
export function layOutMounts(options: LayoutOptions): Layout {
  const { place, surroundings, guarded } = options;
  const [own, guard] = guarded ? layOutProject(options, guarded) : layOutCheckout(options);
  const binds = place.binds.map(({ source, path, isWritable }) =>
    bind(isWritable ? 'writable' : 'readOnly', path, source),
  );
  const mounts = new Mounts();
  mounts.add(...surroundings.mounts, ...binds, ...own);
  if (guarded) mounts.add(...gitFileMounts(guarded, guard, options.fileWith).filter(({ path }) => mounts.shows(path)));
  for (const socket of socketsOnDisk().map((path) => bind('hidden', path, '/dev/null')))
    if (mounts.shows(socket.path) && !isCoveredBy(place, socket) && !surroundings.named.includes(socket.path))
      mounts.add(socket);
  mounts.add(...foldersToPin(mounts).map((folder) => emptyFolder('hidden', folder)));
  return { mounts, guard };
}
