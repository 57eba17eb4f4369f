import { join } from 'node:path';
import { loadSettings, untrustedNotice } from '../../config/load.ts';
import { PROJECT_FILE, userSettingsFile } from '../../config/paths.ts';
import { findProjectFile, readSettingsFile } from '../../config/read.ts';
import { SETTINGS, SETTING_KEYS, type SettingKey } from '../../config/settings.ts';
import { isTrusted, trust } from '../../config/trust.ts';
import { knownKey, validValue } from '../../config/validate.ts';
import { writeSetting } from '../../config/write.ts';
import { parseJson } from '../../text/json.ts';
import { sanitise } from '../../text/sanitise.ts';

interface Scope {
  project?: boolean;
}

const print = (line: string): void => void process.stdout.write(`${sanitise(line)}\n`);
const show = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function fileFor({ project }: Scope): string {
  return project ? (findProjectFile(process.cwd()) ?? join(process.cwd(), PROJECT_FILE)) : userSettingsFile();
}

/** A typed value is JSON where that fits the setting, else text, else a list with commas. */
function typedValue(key: SettingKey, typed: string): unknown {
  const json = parseJson(/^(true|false)$/i.test(typed) ? typed.toLowerCase() : typed);
  // What opens like JSON and doesn't parse is a slip, not a one-word list.
  if (json === undefined && /^\s*[[{]/.test(typed)) return validValue(key, typed);
  const readings = [json ?? typed, typed, typed.split(',')];
  return validValue(key, readings.find((value) => SETTINGS[key].schema.safeParse(value).success) ?? readings[0]);
}

function wasTrusted(file: string): boolean {
  try {
    return isTrusted(readSettingsFile(file));
  } catch {
    // A wrong value must not stand in the way of the command that corrects it.
    return false;
  }
}

/** The user's own change keeps a project trusted, but vouches for nothing else in the file. */
function change(key: string, value: unknown, scope: Scope): boolean {
  const file = fileFor(scope);
  const staysTrusted = scope.project && wasTrusted(file);
  const hasChanged = writeSetting(file, key, value);
  if (staysTrusted) trust(readSettingsFile(file));
  return hasChanged;
}

export function setConfig(name: string, typed: string, scope: Scope): void {
  const key = knownKey(name);
  change(key, typedValue(key, typed), scope);
}

/** A misspelt key that is in the file can be removed too. */
export function unsetConfig(name: string, scope: Scope): void {
  if (!change(name, undefined, scope)) knownKey(name);
}

export function getConfig(name: string, scope: Scope): void {
  const key = knownKey(name);
  const value = (scope.project ? readSettingsFile(fileFor(scope)).values : loadSettings(process.cwd()).settings)[key];
  if (value !== undefined) print(show(value));
}

export function listConfig(scope: Scope): void {
  if (scope.project) {
    for (const [key, value] of Object.entries(readSettingsFile(fileFor(scope)).values))
      print(`${key} = ${show(value)}`);
    return;
  }
  const { settings, sources, untrusted } = loadSettings(process.cwd());
  for (const key of SETTING_KEYS) {
    const value = settings[key] === undefined ? '(not set)' : show(settings[key]);
    print(`${key} = ${value}${sources[key] ? `  # ${sources[key]}` : ''}`);
  }
  if (untrusted) process.stderr.write(`${sanitise(untrustedNotice(untrusted))}\n`);
}
