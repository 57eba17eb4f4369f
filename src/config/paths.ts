import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export const PROJECT_FILE = '.wilkrc.json';
/** All that Wilk obeys in a project's folder. */
export const PROJECT_SETTINGS = [PROJECT_FILE, '.wilk'];

export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'wilk');
}

export function userSettingsFile(): string {
  return join(configFolder(), 'config.json');
}

/** Short, as socket paths must be, and unlike `$XDG_RUNTIME_DIR` still there after a logout. */
export function socketFolder(): string {
  return `/tmp/wilk-${process.getuid?.()}`;
}

/** From `cwd` up to its repository's root. Outside a repository, `cwd` alone. */
export function foldersUpToRepository(cwd: string): string[] {
  const folders: string[] = [];
  for (let folder = cwd; !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (existsSync(join(folder, '.git'))) return folders;
  }
  return [cwd];
}
