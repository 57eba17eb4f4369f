import { cosmiconfigSync, type PublicExplorerSync } from 'cosmiconfig';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isPlaceholder } from '../files/placeholders.ts';
import { UsageError, codeOf } from '../text/errors.ts';
import { PROJECT_FILE, foldersUpToRepository } from './paths.ts';
import type { Settings } from './settings.ts';
import { validSettings } from './validate.ts';
import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import { isObject } from '../text/json.ts';

/** JSON lets the last one win, which would silently drop a first `"commands"` and its deny rules. */
function refuseRepeats(file: string, text: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(name, _offset, _length, line, _column, parents) {
      const key = [...parents(), name].join('.');
      if (seen.has(key))
        throw new UsageError(`${file} has "${key}" twice, the second at line ${line + 1}. Make the two one.`);
      seen.add(key);
    },
  });
}

function syntaxError(file: string, text: string, { error, offset }: ParseError): UsageError {
  const lines = text.slice(0, offset).split('\n');
  const fault = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  return new UsageError(`${file} is not valid JSON: ${fault} at ${place}. Correct it there.`);
}

/** Parses JSON as people keep it: with comments, trailing commas or a byte order mark. Empty is `{}`. */
export function parseSettingsText(file: string, saved: string): Record<string, unknown> {
  const text = saved.replace(/^\ufeff/, '');
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const content: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw syntaxError(file, text, errors[0]);
  if (content === undefined) return {};
  if (!isObject(content)) throw new UsageError(`${file} must hold a JSON object, such as {"model": "name"}.`);
  refuseRepeats(file, text);
  return content;
}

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
    .find((file) => existsSync(file) && !isPlaceholder(file));
}

export function findProjectSettings(cwd: string): SettingsFile | undefined {
  const path = findProjectFile(cwd);
  return path === undefined ? undefined : readSettingsFile(path);
}
