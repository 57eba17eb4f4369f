import { UsageError } from '../text/errors.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import { SETTINGS, SETTING_KEYS, isSettingKey, type SettingKey, type Settings } from './settings.ts';

export function knownKey(key: string, source?: string): SettingKey {
  if (isSettingKey(key)) return key;
  const hint = didYouMean(key, SETTING_KEYS) || ' "wilk config list" shows them all.';
  throw new UsageError(`${source ? `${source}: ` : ''}"${oneLine(key, 80)}" is not a setting.${hint}`);
}

export function validValue(key: SettingKey, value: unknown, source?: string): unknown {
  const { schema, allowed } = SETTINGS[key];
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  // A wrong value for these is most often a secret, which an error must not repeat.
  const shown = /api_key_env|profiles|mcp_servers/.test(key) ? '' : `, not ${oneLine(JSON.stringify(value), 80)}`;
  throw new UsageError(`${source ? `${source}: ` : ''}${key} must be ${allowed}${shown}.`);
}

function flatten(group: Record<string, unknown>, prefix: string): [string, unknown][] {
  return Object.entries(group).flatMap(([name, value]): [string, unknown][] => {
    const key = prefix + name;
    return isObject(value) && !isSettingKey(key) ? flatten(value, `${key}.`) : [[key, value]];
  });
}

/** Checks a file's content. Keys may be nested or dotted, and null means not set. */
export function validSettings(content: Record<string, unknown>, source: string): Partial<Settings> {
  const entries = flatten(content, '').filter(([key, value]) => key !== '$schema' && value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, validValue(knownKey(key, source), value, source)]));
}
