import { mkdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../../files/paths.ts';
import { PROJECT_FILE, configFolder, socketFolder } from '../../config/paths.ts';
import { isWithin } from '../location.ts';
import { ISOLATION, OWN_DEVICES, requireSandbox } from '../sandbox.ts';
import type { WorktreeDetails } from '../workspace.ts';

/** Replaced by empty folders. Most of the machine's sockets are in them. */
const PRIVATE_FOLDERS = ['/tmp', '/var/tmp', '/run'];
const OWN_TEMPORARY_FOLDER = ['--setenv', 'TMPDIR', '/tmp'];
/** NixOS keeps its programs under /run. */
const STILL_NEEDED = ['/run/current-system'];
/** What these say is later run, or obeyed, outside the sandbox. */
const READ_ONLY_IN_PROJECT = ['.git/hooks', '.git/config', PROJECT_FILE, '.wilk'];

/** The real paths of those that exist and can be reached, which is all that bubblewrap can mount on. */
function existing(paths: string[], isWanted: (stats: Stats) => boolean = () => true): string[] {
  const real = paths.flatMap((path) => {
    try {
      return isWanted(statSync(path)) ? [realpathSync(path)] : [];
    } catch {
      return [];
    }
  });
  return [...new Set(real)];
}

/** A read-only mount doesn't stop a connection to a socket, so each must be covered. */
function socketsOnDisk(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*/g) ?? [];
  return existing([...new Set(paths)], (stats) => stats.isSocket());
}

function projectMounts(project: string): string[] {
  // As a mount of its own, .git can't be renamed to get at what is read-only in it.
  const git = existing([join(project, '.git')], (stats) => stats.isDirectory());
  const own = (paths: string[]): string[] => paths.filter((path) => isWithin(project, path));
  for (const folder of own(git)) mkdirSync(join(folder, 'hooks'), { recursive: true });
  const gitLink = git.length ? [] : ['.git'];
  const readOnly = existing([...gitLink, ...READ_ONLY_IN_PROJECT].map((path) => join(project, path)));
  return [
    ...[project, ...own(git)].flatMap((path) => ['--bind', path, path]),
    ...own(readOnly).flatMap((path) => ['--ro-bind', path, path]),
  ];
}

/** The program and arguments that confine what follows them to the project. */
export function confinement(project: string, env: Record<string, string>, worktree?: WorktreeDetails): string[] {
  const emptied = existing([...PRIVATE_FOLDERS, env.XDG_RUNTIME_DIR ?? '']);
  const isVisible = (path: string): boolean =>
    isWithin(project, path) || !emptied.some((folder) => isWithin(folder, path));
  // Where the project holds it, a command could otherwise make the folder and write settings there.
  if (isWithin(project, configFolder())) mkdirSync(configFolder(), { recursive: true });
  const hidden = existing([stateFolder(), configFolder(), socketFolder()]).filter(isVisible);
  const sockets = socketsOnDisk().filter((path) => isVisible(path) && !hidden.some((folder) => isWithin(folder, path)));
  return [
    requireSandbox(env),
    ...ISOLATION,
    ...emptied.flatMap((folder) => ['--tmpfs', folder]),
    ...STILL_NEEDED.flatMap((path) => ['--ro-bind-try', path, path]),
    ...(worktree ? ['--ro-bind', worktree.gitFolder, worktree.gitFolder] : projectMounts(project)),
    ...OWN_DEVICES,
    ...hidden.flatMap((folder) => ['--tmpfs', folder]),
    // A worktree lies in the state folder, so it is mounted after that has been hidden.
    ...(worktree ? projectMounts(worktree.top) : []),
    ...sockets.flatMap((path) => ['--ro-bind', '/dev/null', path]),
    ...OWN_TEMPORARY_FOLDER,
    '--chdir',
    project,
    '--',
  ];
}
