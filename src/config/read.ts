import { cosmiconfigSync, type PublicExplorerSync } from 'cosmiconfig';
import { existsSync } from 'node:fs';
import { UsageError, codeOf } from '../text/errors.ts';
import { parseSettingsText } from './json.ts';
import { PROJECT_FILE, foldersUpToRepository } from './paths.ts';
import type { Settings } from './settings.ts';
import { validSettings } from './validate.ts';

export interface SettingsFile {
  path: string;
  values: Partial<Settings>;
}

function refuse(file: string): never {
  throw new UsageError(`${file} is code, and Wilk never runs a settings file. Use ${PROJECT_FILE}.`);
}

function explorer(): PublicExplorerSync {
  // On being constructed, cosmiconfig runs any .config/config.cjs in the current folder.
  const cwd = process.cwd();
  process.chdir('/');
  try {
    return cosmiconfigSync('wilk', {
      searchPlaces: [PROJECT_FILE],
      searchStrategy: 'none',
      cache: false,
      loaders: {
        // Validated here, so that cosmiconfig never sees a `$import`.
        '.json': (path: string, text: string): SettingsFile => ({
          path,
          values: validSettings(parseSettingsText(path, text), path),
        }),
        '.js': refuse,
        '.cjs': refuse,
        '.ts': refuse,
      },
    });
  } finally {
    process.chdir(cwd);
  }
}

export function readSettingsFile(path: string): SettingsFile {
  try {
    const file = existsSync(path) ? (explorer().load(path)?.config as SettingsFile | undefined) : undefined;
    return file ?? { path, values: {} };
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new UsageError(`${path} can't be read (${codeOf(error)}). Make it a file that you may read.`);
  }
}

/** The nearest `.wilkrc.json` between `cwd` and its repository's root. */
export function findProjectSettings(cwd: string): SettingsFile | undefined {
  const finder = explorer();
  for (const folder of foldersUpToRepository(cwd)) {
    const found = finder.search(folder);
    if (found) return found.config as SettingsFile;
  }
  return undefined;
}
