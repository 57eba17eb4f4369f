import { keyVariableOf } from './profiles.ts';
import { withVariables, type McpServerConfig } from './mcp-variables.ts';
import { secretValues } from './secret-variables.ts';
import type { Settings } from './settings.ts';

// Shorter "keys", such as Ollama's `ollama`, are placeholders, and masking them would garble ordinary text.
const SHORTEST_KEY = 12;
/** A password may be shorter, if it is no word or number. */
const SHORT_PASSWORD = /^(?![a-z_-]+$|[\d.]+$).{8}/i;
export const MASK = '[key hidden]';

interface Source {
  settings: Settings;
  env: Record<string, string>;
}

function ownKeyNames({ settings, env }: Source): string[] {
  const profiles = Object.values(settings.profiles).map((profile) => ({ ...settings, ...profile }));
  const ofServers = [settings, ...profiles].flatMap((each) => [
    each.api_key_env,
    keyVariableOf({ settings: each, env }),
  ]);
  return [...ofServers, settings['web.api_key_env'] ?? ''];
}

function keysNamed(names: string[], env: Source['env']): string[] {
  return names.map((name) => env[name]?.trim() ?? '').filter((key) => key.length >= SHORTEST_KEY);
}

/** A server's variables, or its headers under the names that they would have as variables. */
function valuesSentTo(server: McpServerConfig, env: Source['env']): Source['env'] {
  const { config } = withVariables(server, env);
  const sent = Object.entries(('url' in config ? config.headers : config.env) ?? {});
  const named = sent.map(([name, value]): [string, string] =>
    /^authorization$/i.test(name) ? ['TOKEN', value.replace(/^\w+ +/, '')] : [name.replaceAll('-', '_'), value],
  );
  return Object.fromEntries(named.filter(([, value]) => !value.includes('${')));
}

export const isMaskable = (secret: string): boolean => secret.length >= SHORTEST_KEY || SHORT_PASSWORD.test(secret);

/** The keys that are never stored or shown: Wilk's own, and others by their names. Longest first, as one may hold another. */
export function keysOf(source: Source): string[] {
  const servers = Object.values(source.settings.mcp_servers).map((server) => valuesSentTo(server, source.env));
  const agents = Object.values(source.settings.acp_agents).map(({ env = {} }) => env);
  const others = [source.env, ...servers, ...agents].flatMap(secretValues).filter(isMaskable);
  return [...new Set([...keysNamed(ownKeyNames(source), source.env), ...others])].sort((a, b) => b.length - a.length);
}

export function hideKeys(text: string, keys: Iterable<string>): string {
  return [...keys].reduce((hidden, key) => hidden.replaceAll(key, MASK), text);
}

/** The environment without the keys that Wilk itself uses, under whatever name they are there, unless `commands.env` names it. */
export function withoutOwnKeys(source: Source): Record<string, string> {
  const names = ownKeyNames(source);
  const keys = keysNamed(names, source.env);
  const kept = Object.entries(source.env).filter(
    ([name, value]) =>
      source.settings['commands.env'].includes(name) ||
      (!names.includes(name) && !keys.some((key) => value.includes(key))),
  );
  return Object.fromEntries(kept);
}
