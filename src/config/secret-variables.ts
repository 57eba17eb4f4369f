// Which variables look like secrets. One rule decides what the sandbox withholds, what is masked and what is never committed.
import { existsSync } from 'node:fs';
import { maskKeyShapes } from '../text/key-shapes.ts';
import type { Settings } from './settings.ts';

/** A shorter value turns up in ordinary text by chance. */
export const SHORTEST_SECRET = 8;

type Variables = Readonly<Record<string, string | undefined>>;

/** These are tried on a name in capitals, with `_` between its words. */
const SECRET_NAME =
  /PASSW(?:OR)?D|PASSPHRASE|SECRET(?!AR)|CREDENTIAL|TOKEN(?![A-Z])|(?:API|ACCESS|PRIVATE|AUTH|MASTER|LICENSE)KEY|SSHPASS|_PWD?$|^(?:BW|OP)_SESSION|(?:^|_)(?:KEYS?|PASS|PASSCODE|PAT|AUTH|AUTHORIZATION|CREDS|JWT|BEARER|DSN|COOKIE|SALT|PEPPER|MNEMONIC)(?:_|$)/;
/** Such a name is about a secret, or about another kind of key. */
const HARMLESS_NAME =
  /_(?:FILE|PATH|DIR|HOME|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|PORT|ID|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|BACKEND|STORE|HELPER|ALGORITHM|ISSUER|AUDIENCE|SCOPES?|PREFIX|LENGTH|SIZE|LIMIT|TTL|TIMEOUT|EXPIRY|EXPIRATION|EXPIRES_IN|ENABLED|REGION|VERSION)$|(?:PUBLIC|PUBLISHABLE|INTEGRITY|SORT|CACHE|PARTITION|GIT_CONFIG)_KEY/;
/** Whoever knows such an address can post to it. */
const WEBHOOK_NAME = /WEBHOOK(?:_UR[LI])?$/;
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|\d{0,3})$/i;

/** A secret that is a part of a value: of an address, a connection string, some flags or a header. */
const SECRET_PART = new RegExp(
  [
    /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/]{1,2000}(?=@)/,
    /(?<=https?:\/\/)[\w-]{20,200}(?=@)/,
    /(?<=^[\w.-]{1,200}:)\S{1,200}(?=@(?:tcp|unix)\()/,
    /(?<=(?:password|passwd|\bpwd|secret|token|(?:api|access|account)[_-]?key|\bsig)(?:=|": ?"))[^\s;&"',]+/,
    /(?<=authorization[:=] ?(?:basic|bearer|token)(?: |%20))[^\s"',]+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

const inCapitals = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z\d]/g, '_')
    .replace(/_*\d+$/, '')
    .toUpperCase();

const isPath = (value: string): boolean => value.startsWith('/') && existsSync(value);
const partsOf = (value: string): string[] =>
  (value.match(SECRET_PART) ?? []).filter((part) => !SWITCH.test(part) && !/^\$[{A-Z]/.test(part));

function isSecretAsAWhole(name: string, value: string): boolean {
  if (SWITCH.test(value)) return false;
  const words = inCapitals(name);
  const isNamed = WEBHOOK_NAME.test(words) || (SECRET_NAME.test(words) && !HARMLESS_NAME.test(words));
  // An address is a secret only by the password in it.
  if (words.endsWith('DSN') && !value.includes('@')) return false;
  return (isNamed && !isPath(value)) || (!partsOf(value).length && maskKeyShapes(value) !== value);
}

/** Those that look like secrets: passwords, tokens, keys, and an address with a password in it. */
export function secretVariables(env: Variables): [name: string, value: string][] {
  return Object.entries(env).flatMap(([name, value = '']): [string, string][] =>
    isSecretAsAWhole(name, value.trim()) || partsOf(value).length ? [[name, value]] : [],
  );
}

/** The secrets themselves, of any length: of an address, that is its password. */
export function secretValues(env: Variables): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => [
    ...(isSecretAsAWhole(name, value.trim()) ? [value.trim()] : []),
    ...partsOf(value),
  ]);
}

/** The variables that say where a secret is kept, such as `GOOGLE_APPLICATION_CREDENTIALS`. */
export function secretFileVariables(env: Variables): [name: string, path: string][] {
  return Object.entries(env).flatMap(([name, value = '']): [string, string][] =>
    isPath(value) && SECRET_NAME.test(inCapitals(name)) && !/PUBLIC|HELPER|PROVIDER/.test(name) ? [[name, value]] : [],
  );
}

/** The variables that the sandbox keeps from commands. It gives them a proxy of its own in any case. */
export function withheldNames({
  settings,
  env,
}: {
  settings: Pick<Settings, 'commands.env'>;
  env: Variables;
}): string[] {
  return secretVariables(env)
    .map(([name]) => name)
    .filter((name) => !settings['commands.env'].includes(name) && !/^(?:https?|all)_proxy$/i.test(name))
    .sort();
}
