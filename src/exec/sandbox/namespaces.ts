import { spawn, type ChildProcess } from 'node:child_process';
import type { Server, Socket } from 'node:net';
import { oneLine } from '../../text/sanitise.ts';
import type { SandboxPrograms } from './programs.ts';

/** Above the ports that the system hands out, so that no server in the sandbox happens to want it. */
export const PROXY_PORT = 61_080;

/** A file system in memory that exists only in the namespaces. No command sees it here, since each gets its own /dev. */
export const SCRATCH = '/dev/shm';

/**
 * Runs in the namespaces, to keep them alive and to make sockets there, which it hands to the engine. Only its channel
 * to the engine keeps it running, so it ends with the engine, even one that was killed.
 */
const KEEPER = `
const net = require('node:net');
const server = net.createServer().listen(${PROXY_PORT}, '0.0.0.0', () => process.send({ pid: process.pid }, server, () => server.close()));
process.on('message', ({ id, host, port, listens }) => {
  if (listens) {
    const server = net.createServer().on('error', () => process.send({ id }));
    return server.listen(port, host, () => process.send({ id }, server, () => server.close()));
  }
  const socket = net.connect({ host, port, autoSelectFamily: true }).pause();
  socket.on('connect', () => process.send({ id }, socket)).on('error', () => process.send({ id }));
});
process.on('disconnect', () => process.exit());`;

/**
 * What the commands of one workspace share: a network with nothing but a loopback, and the scratch file system. Each
 * command enters these namespaces, and is then confined by a bubblewrap of its own.
 */
export class Namespaces {
  readonly closed: Promise<void>;
  private readonly asked = new Map<number, (handle?: Socket | Server) => void>();
  private lastId = 0;

  private constructor(
    private readonly keeper: ChildProcess,
    /** The keeper's own: `keeper` is the bubblewrap around it. */
    private readonly pid: number,
    private readonly nsenter: string,
    /** Listens on `PROXY_PORT` of every loopback address inside. */
    readonly listener: Server,
  ) {
    keeper.on('message', ({ id }: { id: number }, handle?: Socket | Server) => {
      this.asked.get(id)?.(handle);
      this.asked.delete(id);
    });
    this.closed = new Promise((resolve) => {
      keeper.once('exit', () => {
        listener.close();
        for (const answer of this.asked.values()) answer();
        resolve();
      });
    });
  }

  static open({ bwrap, nsenter }: SandboxPrograms): Promise<Namespaces> {
    // As the namespace's root, whoever enters it may mount there. Commands get the user's own id back.
    const unshared = ['--unshare-user', '--uid', '0', '--gid', '0', '--unshare-net', '--die-with-parent'];
    const args = [...unshared, '--dev-bind', '/', '/', '--tmpfs', SCRATCH, process.execPath, '-e', KEEPER];
    const keeper = spawn(bwrap, args, {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let errors = '';
    keeper.stderr?.on('data', (chunk: Buffer) => (errors += chunk.toString()));
    return new Promise((resolve, reject) => {
      keeper.once('message', ({ pid }: { pid: number }, listener: Server) =>
        resolve(new Namespaces(keeper, pid, nsenter, listener)),
      );
      keeper.on('error', reject).once('close', () => reject(new Error(oneLine(errors, 300))));
    });
  }

  /** The program and arguments that run what follows them in the namespaces, unconfined. */
  get entry(): string[] {
    return [this.nsenter, `--target=${this.pid}`, '--user', '--net', '--mount', '--preserve-credentials', '--'];
  }

  /** Where the engine finds a path of the namespaces. */
  fromOutside(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }

  /** Connects to a server of the sandbox's own, if one listens there. */
  connect(host: string, port: number): Promise<Socket | undefined> {
    return this.ask({ host, port });
  }

  /** Takes a port of the sandbox's loopback, if it is free. */
  listen(host: string, port: number): Promise<Server | undefined> {
    return this.ask({ host, port, listens: true });
  }

  close(): Promise<void> {
    if (this.keeper.connected) this.keeper.disconnect();
    return this.closed;
  }

  private ask<Handle extends Socket | Server>(request: object): Promise<Handle | undefined> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      this.asked.set(id, (handle) => resolve(handle as Handle | undefined));
      this.keeper.send({ id, ...request }, (error) => error && resolve(undefined));
    });
  }
}
