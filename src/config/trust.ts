import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withFileErrors } from '../files/errors.ts';
import { replaceFile } from '../files/replace.ts';
import { stateFolder } from '../files/paths.ts';
import type { SettingsFile } from './read.ts';
import { SETTING_KEYS, needsTrust, type Settings } from './settings.ts';

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');
const recordOf = (key: string): string => join(stateFolder(), 'trust', digest(key));

/** Whether `text` is what was last trusted under this key. */
export function isRecorded(key: string, text: string): boolean {
  return existsSync(recordOf(key)) && readFileSync(recordOf(key), 'utf8') === digest(text);
}

export function record(key: string, text: string): void {
  const file = recordOf(key);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  withFileErrors(file, () => replaceFile(file, digest(text)));
}

/** The values that a project may set only once it is trusted. */
export function guardedValues({ values }: SettingsFile): Partial<Settings> {
  const keys = SETTING_KEYS.filter((key) => key in values && needsTrust(key, values[key]));
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

/** Trust is given to the guarded values as they stood, so changing any of them ends it. */
export function isTrusted(file: SettingsFile): boolean {
  const guarded = JSON.stringify(guardedValues(file));
  return guarded === '{}' || isRecorded(file.path, guarded);
}

/** `proof.tests` can take tests out of the proof, so it replaces the usual list only as it stood when it was trusted. */
export function areTestsTrusted(file: SettingsFile): boolean {
  const tests = `${recordOf(file.path)}.tests`;
  if (existsSync(tests)) return readFileSync(tests, 'utf8') === JSON.stringify(file.values['proof.tests']);
  // Trust that was given with no such record is for the whole file.
  return Object.keys(guardedValues(file)).length > 0 && isTrusted(file);
}

export function trust(file: SettingsFile, withTests = true): void {
  record(file.path, JSON.stringify(guardedValues(file)));
  const tests = `${recordOf(file.path)}.tests`;
  withFileErrors(tests, () => replaceFile(tests, JSON.stringify((withTests && file.values['proof.tests']) || null)));
}

export function describeValues(values: Partial<Settings>): string[] {
  return Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
}
