// Which keys and hosts are an agent's own. Only the user's environment and settings count here, and never a project's.
import { secretsInEnvText } from '../../config/env-files.ts';
import { parseHost } from '../../config/hosts.ts';
import { secretValues } from '../../config/secret-variables.ts';
import { portOf } from '../../exec/sandbox/route.ts';
import type { Needs } from '../../config/agent-needs.ts';

/** These fit JSON, TOML and `.env` alike. */
const ADDRESS = /(?:base_?url|endpoint)["']?\s*[:=]\s*["']?(https?:\/\/[^\s"',\\]+)/gi;
const VARIABLE = /(?:\benv_?key["']?\s*[:=]\s*["']|\b(?:api_?key|base_?url)["']?\s*[:=]\s*["'](?:\{env:|\$\{?))(\w+)/gi;
const QUOTED = /([\w-]+)"?\s*[:=]\s*"([^"\s${][^"\s]*)"/g;
const COMMENT = /^\s*(?:#|\/\/).*/gm;
const NAMES_SERVER = /(?:BASE_?URL|API_BASE|ENDPOINT|TOKEN_URL\w*)$/i;

export interface Access {
  variables: Record<string, string>;
  hosts: string[];
}

function hostIn(address: string): string[] {
  const url = /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  const host = url && `${url.hostname}:${portOf(url)}`;
  return host && parseHost(host) ? [host] : [];
}

/** `given` are the variables of its entry in `acp_agents`. `texts` are its settings files and logins. */
export function accessOf(
  needs: Needs | undefined,
  inherited: Record<string, string>,
  given: Record<string, string>,
  texts: readonly string[],
): Access {
  const env = { ...inherited, ...given };
  const text = [...texts, env.OPENCODE_CONFIG_CONTENT ?? ''].join('\n').replace(COMMENT, '');
  const found = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, value = '']) => value);
  const providers = (needs?.providers ?? []).filter(
    ({ id, keys }) => keys.some((key) => env[key]) || text.includes(`"${id}"`) || text.includes(`"${id}/`),
  );
  const names = [...(needs?.variables ?? []), ...providers.flatMap(({ keys }) => keys), ...found(VARIABLE)];
  const own = Object.entries(env).filter(([name]) => names.includes(name) || Object.hasOwn(given, name));
  const addresses = own.filter(([name]) => NAMES_SERVER.test(name) || found(VARIABLE).includes(name));
  const hosts = [
    ...[needs, ...providers].flatMap((each) => each?.hosts ?? []),
    ...[...addresses.map(([, value]) => value), ...found(ADDRESS)].flatMap(hostIn),
  ];
  return { variables: Object.fromEntries(own), hosts: [...new Set(hosts)] };
}

/** The keys that a settings file holds. A word in capitals there is the name of a variable. */
export function secretsInSettings(name: string, text: string): string[] {
  if (name === '.env') return secretsInEnvText(text);
  return [...text.matchAll(QUOTED)]
    .flatMap(([, field = '', value = '']) => secretValues({ [field]: value }))
    .filter((value) => !/^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value));
}
