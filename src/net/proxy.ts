import { BlockList, isIP } from 'node:net';
import { UsageError } from '../text/errors.ts';
import { isLoopback } from './address.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** `entry` is an address, or a range such as `10.0.0.0/8`. No name is looked up. */
function isInRange({ hostname }: URL, entry: string): boolean {
  const [host = '', range = ''] = [hostname, entry].map((text) => text.replace(/[[\]]/g, ''));
  const [, start = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const [family, most] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (!isIP(host) || isIP(start) !== isIP(host) || Number(bits) > most) return false;
  const list = new BlockList();
  list.addSubnet(start, Number(bits ?? most), family);
  return list.check(host, family);
}

function isExempt(url: URL, exemptions: string): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const spellings = [url.hostname, `${url.hostname}:${port}`];
  return exemptions
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some(
      (entry) =>
        entry === '*' || isInRange(url, entry) || (entry && spellings.some((host) => `.${host}`.endsWith(`.${entry}`))),
    );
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
