import { cosmiconfigSync, type PublicExplorerSync } from 'cosmiconfig';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError, codeOf } from '../text/errors.ts';
import { parseSettingsText } from './json.ts';
import { PROJECT_FILE, foldersUpToRepository } from './paths.ts';
import type { Settings } from './settings.ts';
import { validSettings } from './validate.ts';

export interface SettingsFile {
  path: string;
  values: Partial<Settings>;
}

function explorer(): PublicExplorerSync {
  // On being constructed, cosmiconfig runs any .config/config.cjs in the current folder.
  const cwd = process.cwd();
  process.chdir('/');
  try {
    return cosmiconfigSync('wilk', {
      cache: false,
      loaders: {
        // Validated here, so that cosmiconfig never sees a `$import`.
        '.json': (path: string, text: string): SettingsFile => ({
          path,
          values: validSettings(parseSettingsText(path, text), path),
        }),
      },
    });
  } finally {
    process.chdir(cwd);
  }
}

/** Refuses a folder, or a link to a device that never ends, and puts a system's error in words. */
export function whileReading<Value>(path: string, read: () => Value): Value {
  if (!statSync(path).isFile()) throw new UsageError(`${path} is not a plain file. Remove it, or make it one.`);
  try {
    return read();
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new UsageError(`${path} can't be read (${codeOf(error)}). Change its permissions.`);
  }
}

export function readSettingsFile(path: string): SettingsFile {
  const loaded = existsSync(path) ? whileReading(path, () => explorer().load(path)) : undefined;
  return (loaded?.config as SettingsFile | undefined) ?? { path, values: {} };
}

/** The nearest `.wilkrc.json` between `cwd` and its repository's root. cosmiconfig's search skips one it can't read. */
export function findProjectFile(cwd: string): string | undefined {
  return foldersUpToRepository(cwd)
    .map((folder) => join(folder, PROJECT_FILE))
    .find((file) => existsSync(file));
}

export function findProjectSettings(cwd: string): SettingsFile | undefined {
  const path = findProjectFile(cwd);
  return path === undefined ? undefined : readSettingsFile(path);
}
