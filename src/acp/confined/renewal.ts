// What is believed of a login that comes out of the sandbox. Any command there can write it, and its other fields can
// name a program or a server, so only new tokens and their times are taken.
import { secretValues } from '../../config/secret-variables.ts';
import { isObject } from '../../text/json.ts';

export type Login = Record<string, unknown>;

const TOKEN = /^(?:(?:access|refresh|id|auth|session)[_-]?)?token$|^(?:access|refresh)$/i;
const REFRESH_TOKEN = /^refresh(?:[_-]?token)?$/i;
const TIME = /expir|refresh|issued|updated/i;
const ACCOUNT = /account|user|email|organi[sz]ation/i;

const isToken = (value: unknown): value is string => typeof value === 'string' && /^[!-~]+$/.test(value);
const isDate = (value: unknown): boolean => typeof value === 'string' && /^\d[\d:.+TZ -]+$/.test(value);

function fieldsOf(login: Login): [name: string, value: unknown][] {
  return Object.entries(login).flatMap(([name, value]) => (isObject(value) ? fieldsOf(value) : [[name, value]]));
}

const valuesNamed = (login: Login, name: RegExp): string[] =>
  fieldsOf(login).flatMap(([each, value]) => (name.test(each) && isToken(value) ? value : []));

export const tokensIn = (login: Login): string[] => valuesNamed(login, TOKEN);
export const refreshTokensIn = (login: Login): string[] => valuesNamed(login, REFRESH_TOKEN);

export function secretsIn(login: Login): string[] {
  const keys = fieldsOf(login).flatMap(([name, value]) => (isToken(value) ? secretValues({ [name]: value }) : []));
  return [...tokensIn(login), ...keys];
}

function isRenewable(name: string, value: unknown, old: unknown): boolean {
  if (TOKEN.test(name)) return isToken(value);
  if (typeof value === 'number') return typeof old === 'number' || TIME.test(name);
  return TIME.test(name) && isDate(value);
}

/** Whether the agent's own fields of one object are a renewal that the user's lack. */
function isRenewed(users: Login, agreed: Login, agents: Login, spent: ReadonlySet<string>): boolean {
  const changed = (login: Login, pattern: RegExp): string[] =>
    Object.keys(login).flatMap((name) => {
      const value = login[name];
      return pattern.test(name) && isToken(value) && value !== agreed[name] ? name : [];
    });
  const lacksToken = Object.keys(agreed).some(
    (name) => REFRESH_TOKEN.test(name) && isToken(agreed[name]) && name in agents && !isToken(agents[name]),
  );
  return (
    !lacksToken &&
    !changed(users, TOKEN).length &&
    !changed(agents, ACCOUNT).some((name) => isToken(agreed[name])) &&
    !changed(agents, REFRESH_TOKEN).some((name) => spent.has(String(agents[name])))
  );
}

/**
 * The user's login, with what the agent has renewed since both were `agreed`. Where the user's own agent has new
 * tokens too, those stand. A refresh token in `spent` has been replaced before, and never comes back.
 */
export function withRenewals(users: Login, agreed: Login, agents: Login, spent: ReadonlySet<string>): Login {
  const takes = isRenewed(users, agreed, agents, spent);
  const renewed = Object.entries(agents).flatMap(([name, value]): [string, unknown][] => {
    const [own, old] = [users[name], agreed[name]];
    if (!isObject(own)) return takes && value !== old && isRenewable(name, value, old) ? [[name, value]] : [];
    const isShared = Object.hasOwn(users, name) && isObject(old) && isObject(value);
    return isShared ? [[name, withRenewals(own, old, value, spent)]] : [];
  });
  const merged = { ...users, ...Object.fromEntries(renewed) };
  // A new time with the old tokens would keep the user's agent from refreshing them.
  return tokensIn(merged).join() === tokensIn(users).join() ? users : merged;
}
