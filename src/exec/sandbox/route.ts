import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, connect, isIP, isIPv6, type LookupFunction, type Socket } from 'node:net';
import { once } from 'node:events';
import { allowsHost } from '../../config/hosts.ts';
import { readProc } from '../../files/proc.ts';
import { proxyFor, type Environment } from '../../net/proxy.ts';

/** What a command calls the sandbox's own loopback. */
export const OWN_NAMES = ['localhost', '127.0.0.1', '[::1]', '0.0.0.0'];

/** This machine, and its link, where a cloud's credentials are served. */
const GUARDED = new BlockList();
for (const subnet of ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '::/127', 'fe80::/10']) {
  const [address = '', bits] = subnet.split('/');
  GUARDED.addSubnet(address, Number(bits), isIPv6(address) ? 'ipv6' : 'ipv4');
}

/** Its message names the host and the flag that would allow it. */
export class HostRefusal extends Error {}

export interface NetworkRules {
  hosts: readonly string[];
  /** Names the user's own proxy, if there is one. */
  env: Environment;
  connectInside(host: string, port: number): Promise<Socket | undefined>;
}

/** A connection to the server, or the user's proxy to ask for it. */
export type Route = { socket: Socket } | { proxy: URL };

const withoutBrackets = (hostname: string): string => hostname.replace(/^\[|\]$/g, '');
const asHostname = (address: string): string => (isIPv6(address) ? new URL(`http://[${address}]`).hostname : address);

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

export function isGuarded(address: string): boolean {
  return GUARDED.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}

/** The ports of the servers outside the sandbox. They are read from the system's table, with no connection made. */
export function machinePorts(): number[] {
  const listening = ['tcp', 'tcp6'].flatMap((table) => readProc(`net/${table}`).match(/\w{4}(?= 0+:0000 0A )/g) ?? []);
  return listening.map((port) => parseInt(port, 16));
}

function refusal(url: URL, why: string, toAllow = url.hostname): HostRefusal {
  const port = portOf(url);
  const host = [80, 443].includes(port) ? toAllow : `${toAllow}:${port}`;
  return new HostRefusal(
    `The sandbox refused ${url.hostname}:${port}, ${why}. To allow it, start Wilk with --allow-host ${host}, or add that to commands.hosts.`,
  );
}

/** Whoever runs an allowed name's DNS could point it at this machine, so such an address must be allowed itself. */
function permitted(url: URL, addresses: LookupAddress[], hosts: readonly string[]): LookupAddress[] {
  if (url.hostname === 'localhost' || isIP(withoutBrackets(url.hostname))) return addresses;
  const left = addresses.filter(
    ({ address }) => !isGuarded(address) || allowsHost(hosts, asHostname(address), portOf(url)),
  );
  if (left.length || !addresses[0]) return left;
  const address = asHostname(addresses[0].address);
  throw refusal(url, `which leads to the local address ${address}`, address);
}

/** To the addresses that were judged, since a second look-up could give others. */
async function connectTo(url: URL, addresses: LookupAddress[], signal: AbortSignal): Promise<Socket> {
  const judged: LookupFunction = (_name, _options, answer) => process.nextTick(answer, null, addresses);
  const target = { host: withoutBrackets(url.hostname), port: portOf(url) };
  const socket = connect({ ...target, lookup: judged, autoSelectFamily: true, allowHalfOpen: true, signal });
  await once(socket, 'connect');
  return socket;
}

/** Throws a `HostRefusal` for a host that is not allowed, before its name is looked up: a name can carry data out. */
export async function routeTo(url: URL, rules: NetworkRules, signal: AbortSignal): Promise<Route> {
  const [host, port] = [withoutBrackets(url.hostname), portOf(url)];
  const isOwn = OWN_NAMES.includes(url.hostname);
  const socket = isOwn && (await rules.connectInside(host, port));
  if (socket) return { socket };
  if (!allowsHost(rules.hosts, url.hostname, port)) {
    // A job's server that is not up yet is no matter for the flag.
    if (isOwn && !machinePorts().includes(port)) throw new Error('nothing listens there');
    throw refusal(url, 'which is not an allowed host');
  }
  const proxy = proxyFor(url, rules.env);
  const found = await lookup(host, { all: true }).catch((error: unknown) => {
    // Behind a proxy, only the proxy may know outside names.
    if (proxy) return [];
    throw error;
  });
  const addresses = permitted(url, found, rules.hosts);
  return proxy ? { proxy } : { socket: await connectTo(url, addresses, signal) };
}
