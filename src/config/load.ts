import { findMcpFile } from './mcp-servers.ts';
import { userSettingsFile } from './paths.ts';
import { findProjectSettings, readSettingsFile, type SettingsFile } from './read.ts';
import { DEFAULTS, type SettingKey, type Settings } from './settings.ts';
import { areTestsTrusted, guardedValues, isTrusted } from './trust.ts';
import { validValue } from './validate.ts';
import { USUAL_TESTS } from './usual-tests.ts';

export type Source = 'user' | 'project' | 'environment' | 'flag';

export interface LoadedSettings {
  settings: Settings;
  sources: Partial<Record<SettingKey, Source>>;
  /** The project's files of which something was ignored, because it is not trusted. */
  untrusted: SettingsFile[];
  /** What is left out of `.mcp.json`, and why. */
  faults: string[];
}

function fromEnvironment(): Partial<Settings> {
  const variables = { model: 'OPENAI_MODEL', base_url: 'OPENAI_BASE_URL' } as const;
  const set = Object.entries(variables).filter(([, name]) => process.env[name]);
  return Object.fromEntries(set.map(([key, name]) => [key, validValue(key as SettingKey, process.env[name], name)]));
}

function withoutGuarded(file: SettingsFile): Partial<Settings> {
  const guarded = guardedValues(file);
  return Object.fromEntries(Object.entries(file.values).filter(([key]) => !(key in guarded)));
}

/** Flag beats environment beats project beats user. Rules add up, so that a project can't drop a user's deny rule. */
export function loadSettings(cwd: string, flags: Partial<Settings> = {}): LoadedSettings {
  const project = findProjectSettings(cwd);
  const mcp = findMcpFile(cwd);
  const untrusted = [project, mcp].filter((file) => file !== undefined).filter((file) => !isTrusted(file));
  const valuesOf = (file?: SettingsFile): Partial<Settings> =>
    file && untrusted.includes(file) ? withoutGuarded(file) : (file?.values ?? {});
  const layers: [Source, Partial<Settings>][] = [
    ['user', readSettingsFile(userSettingsFile()).values],
    ['project', valuesOf(project)],
    ['environment', fromEnvironment()],
    ['flag', flags],
  ];
  const settings = { ...DEFAULTS };
  const sources: LoadedSettings['sources'] = {};
  for (const [source, values] of layers) {
    Object.assign(settings, values);
    for (const key of Object.keys(values)) sources[key as SettingKey] = source;
  }
  for (const key of ['commands.allow', 'commands.deny', 'commands.hosts', 'commands.env', 'commands.read'] as const) {
    settings[key] = [...new Set(layers.flatMap(([, values]) => values[key] ?? []))];
  }
  const tests = project?.values['proof.tests'];
  if (project && tests && !areTestsTrusted(project))
    settings['proof.tests'] = [...(layers[0]?.[1]['proof.tests'] ?? USUAL_TESTS), ...tests];
  const { mcp_servers: servers } = valuesOf(mcp);
  if (servers) {
    settings.mcp_servers = { ...servers, ...settings.mcp_servers };
    sources.mcp_servers ??= 'project';
  }
  return { settings, sources, untrusted, faults: mcp?.faults ?? [] };
}

export function untrustedNotice(file: SettingsFile): string {
  const keys = Object.keys(guardedValues(file)).join(', ');
  return `Ignoring ${keys} in ${file.path}: this project is not trusted. Read the file, then run "wilk trust".`;
}

/** All that was ignored, for a command that asks nothing. */
export function settingsNotices({ untrusted, faults }: LoadedSettings): string[] {
  return [...untrusted.map(untrustedNotice), ...faults];
}
