import { join } from 'node:path';
import { loadSettings, settingsNotices } from '../../config/load.ts';
import { findMcpFile } from '../../config/mcp-servers.ts';
import { describeAgentFile, guardedAgentFiles, trustAgentFile } from '../../config/agent-trust.ts';
import { PROJECT_FILE, userSettingsFile } from '../../config/paths.ts';
import { findProjectFile, findProjectSettings, readSettingsFile, type SettingsFile } from '../../config/read.ts';
import { SETTINGS, SETTING_KEYS, type SettingKey } from '../../config/settings.ts';
import { areTestsTrusted, describeValues, guardedValues, isTrusted, trust } from '../../config/trust.ts';
import { knownKey, validValue } from '../../config/validate.ts';
import { writeSetting } from '../../config/write.ts';
import { parseJson } from '../../text/json.ts';
import { reveal } from '../../text/sanitise.ts';
import { printError, printLine } from '../stdio.ts';

interface Scope {
  project?: boolean;
}

const show = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function fileFor({ project }: Scope): string {
  return project ? (findProjectFile(process.cwd()) ?? join(process.cwd(), PROJECT_FILE)) : userSettingsFile();
}

/** Reads the value as JSON, as text or as a comma-separated list, whichever the setting accepts first. */
function typedValue(key: SettingKey, typed: string): unknown {
  const json = parseJson(/^(true|false)$/i.test(typed) ? typed.toLowerCase() : typed);
  // Text that starts like JSON but doesn't parse is a typo, not a one-item list.
  if (json === undefined && /^\s*[[{]/.test(typed)) return validValue(key, typed);
  const readings = [json ?? typed, typed, typed.split(',')];
  return validValue(key, readings.find((value) => SETTINGS[key].schema.safeParse(value).success) ?? readings[0]);
}

function wasTrusted(file: string, test = isTrusted): boolean {
  try {
    return test(readSettingsFile(file));
  } catch {
    // A wrong value must not stand in the way of the command that corrects it.
    return false;
  }
}

/** A trusted project file stays trusted after the user's own change; an untrusted one stays untrusted. */
function change(key: string, value: unknown, scope: Scope): boolean {
  const file = fileFor(scope);
  const staysTrusted = scope.project && wasTrusted(file);
  const withTests = key === 'proof.tests' || wasTrusted(file, areTestsTrusted);
  const hasChanged = writeSetting(file, key, value, printError);
  if (staysTrusted) trust(readSettingsFile(file), withTests);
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
  if (value !== undefined) printLine(show(value));
}

export function listConfig(scope: Scope): void {
  if (scope.project) {
    for (const [key, value] of Object.entries(readSettingsFile(fileFor(scope)).values))
      printLine(`${key} = ${show(value)}`);
    return;
  }
  const loaded = loadSettings(process.cwd());
  const { settings, sources } = loaded;
  for (const key of SETTING_KEYS) {
    const value = settings[key] === undefined ? '(not set)' : show(settings[key]);
    printLine(`${key} = ${value}${sources[key] ? `  # ${sources[key]}` : ''}`);
  }
  for (const notice of settingsNotices(loaded)) printError(notice);
}

function trustAndDescribe(file: SettingsFile): string[] {
  const tests = file.values['proof.tests'];
  const values = describeValues({ ...guardedValues(file), ...(tests && { 'proof.tests': tests }) });
  if (!values.length) return [`Nothing in ${file.path} needs trust.`];
  trust(file);
  return [`Trusted ${file.path}, until any of these changes:`, ...values.map((line) => `  ${line}`)];
}

export function trustProject(): void {
  const mcp = findMcpFile(process.cwd());
  const lines = [findProjectSettings(process.cwd()), mcp].flatMap((file) => (file ? trustAndDescribe(file) : []));
  for (const file of guardedAgentFiles(process.cwd())) {
    trustAgentFile(file);
    lines.push(`Trusted ${file.path} for other agents, until any of this changes:`, ...describeAgentFile(file));
  }
  const said = lines.join('\n') || `There is no ${PROJECT_FILE} here, so nothing needs trust.`;
  process.stdout.write(`${reveal(said)}\n`);
  for (const fault of mcp?.faults ?? []) printError(fault);
}
