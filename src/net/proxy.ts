import { UsageError } from '../text/errors.ts';
import { isLoopback } from './address.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

function isExempt(url: URL, exemptions: string): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const spellings = [url.hostname, `${url.hostname}:${port}`];
  return exemptions
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some((entry) => entry === '*' || (entry && spellings.some((host) => `.${host}`.endsWith(`.${entry}`))));
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` give for an address. This machine is never proxied. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const nameOf = (name: string): string => (env[name] ? name : name.toUpperCase());
  const name = nameOf(`${url.protocol.slice(0, -1)}_proxy`);
  const value = env[name]?.trim();
  if (!value || isLoopback(url) || isExempt(url, env[nameOf('no_proxy')] ?? '')) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  // The value is not repeated, since it may hold a password.
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw new UsageError(`${name} must be an http or https address, such as http://proxy:3128.`);
  return new URL(address);
}
