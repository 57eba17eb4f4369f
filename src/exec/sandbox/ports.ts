// Makes the allowed servers of this machine answer on the sandbox's own loopback, for programs that know no proxy.
import { connect, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { parseHost } from '../../config/hosts.ts';
import type { Namespaces } from './namespaces.ts';
import { machinePorts } from './route.ts';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

export class Ports {
  /** By port. */
  private readonly forwarded = new Map<number, Promise<(Server | undefined)[]>>();

  constructor(
    private readonly namespaces: Namespaces,
    private readonly onClient: (client: Socket) => void,
  ) {}

  /** Only a port that has a server outside is taken, so that a command can otherwise start its own there. */
  async forward(hosts: readonly string[]): Promise<void> {
    const rules = hosts.flatMap((host) => parseHost(host) ?? []).filter(({ hostname }) => LOOPBACK.test(hostname));
    const listening = rules.length ? machinePorts() : [];
    const wanted = new Map(
      rules.flatMap(({ hostname, port }) =>
        listening.filter((each) => each === (port ?? each)).map((each) => [each, hostname.replace(/[[\]]/g, '')]),
      ),
    );
    for (const port of this.forwarded.keys()) if (!wanted.has(port)) await this.end(port);
    for (const [port, host] of wanted) if (!this.forwarded.has(port)) this.forwarded.set(port, this.begin(host, port));
    await Promise.all(this.forwarded.values());
  }

  private begin(host: string, port: number): Promise<(Server | undefined)[]> {
    const addresses = new Set(['127.0.0.1', '::1', ...(host === 'localhost' ? [] : [host])]);
    const relay = (client: Socket): void => {
      this.onClient(client);
      const server = connect({ host, port, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
      client.allowHalfOpen = true;
      Promise.all([pipeline(client, server), pipeline(server, client)]).catch(() => {});
    };
    return Promise.all(
      [...addresses].map(async (address) => (await this.namespaces.listen(address, port))?.on('connection', relay)),
    );
  }

  private async end(port: number): Promise<void> {
    const servers = this.forwarded.get(port);
    this.forwarded.delete(port);
    for (const server of (await servers) ?? []) server?.close();
  }
}
