/** An entry of `commands.hosts`. Without a port, it covers every port. */
export interface HostRule {
  /** As a URL spells it. One that starts with `*.` covers every name under the rest. */
  hostname: string;
  port?: number;
}

const HOST = /^(\*\.)?([\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*\.?|\[[\da-f:.]+\])(?::([1-9]\d*))?$/iu;

export function parseHost(text: string): HostRule | undefined {
  const [, wildcard = '', name, port] = HOST.exec(text) ?? [];
  // The stand-in for the wildcard makes one before an address invalid.
  if (!name || !URL.canParse(`http://${wildcard && 'any.'}${name}:${port ?? 80}`)) return undefined;
  const hostname = wildcard + new URL(`http://${name}`).hostname.replace(/\.$/, '');
  return { hostname, port: port ? Number(port) : undefined };
}

/** `hostname` is as a URL spells it. */
export function allowsHost(hosts: readonly string[], hostname: string, port: number): boolean {
  const name = hostname.replace(/\.$/, '');
  return hosts.map(parseHost).some((rule) => {
    if (!rule || (rule.port ?? port) !== port) return false;
    return rule.hostname.startsWith('*.') ? name.endsWith(rule.hostname.slice(1)) : name === rule.hostname;
  });
}
