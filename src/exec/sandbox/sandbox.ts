import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../net/proxy.ts';
import { removeAll } from '../../files/remove.ts';
import type { Host, Launch, LaunchOptions, Place } from '../host.ts';
import { sandboxCauses } from './blame.ts';
import { openCaches, type Caches } from './caches.ts';
import { admitGuest } from './guest.ts';
import { layOutMounts } from './layout.ts';
import { Namespaces, PROXY_PORT, SCRATCH } from './namespaces.ts';
import { mountOverlay, unmountOverlay } from './overlay.ts';
import { ISOLATION, OWN_DEVICES, requireSandbox, type SandboxPrograms } from './programs.ts';
import { createProxy, proxyVariables } from './proxy.ts';
import { secretMounts } from './secrets.ts';

const TEMPORARY = `${SCRATCH}/tmp`;

export interface SandboxOptions {
  place: Place;
  /** The user's environment and allowed hosts, as they are now. */
  settings(): { env: Record<string, string>; hosts: readonly string[] };
  /** Called if it ends without being closed, as when its process is killed. */
  onLost(): void;
}

const homeOf = (env: Environment): string => env.HOME || homedir();

/** One workspace's sandbox: the loopback, /tmp and caches that its commands share, and their proxy. */
export class Sandbox implements Host {
  readonly isConfined = true;
  /** Each command reaches the proxy at a loopback address of its own, which tells whose request was refused. */
  private readonly refusalListeners = new Map<string, (message: string) => void>();
  private commandCount = 0;
  private isClosing = false;
  private readonly clients = new Set<Socket>();
  private readonly files = new Map<string, string>();

  private constructor(
    private readonly options: SandboxOptions,
    private readonly programs: SandboxPrograms,
    private readonly namespaces: Namespaces,
    private readonly caches: Caches,
  ) {
    const proxy = createProxy({
      rules: () => ({ ...options.settings(), connectInside: (host, port) => namespaces.connect(host, port) }),
      onRefusal: (message, client) => this.reportRefusal(message, client),
    });
    void namespaces.closed.then(() => this.isClosing || options.onLost());
    namespaces.listener.on('connection', (client) => {
      this.clients.add(client.setNoDelay().once('close', () => this.clients.delete(client)));
      proxy.emit('connection', client);
    });
  }

  static async open(options: SandboxOptions): Promise<Sandbox> {
    const { env } = options.settings();
    const { cwd, binds } = options.place;
    const programs = requireSandbox(env);
    const namespaces = await Namespaces.open(programs);
    try {
      mkdirSync(namespaces.fromOutside(TEMPORARY));
      const writable = binds[0]?.path ?? cwd;
      const caches = await openCaches({ namespaces, mountProgram: programs.mount, home: homeOf(env), env, writable });
      return new Sandbox(options, programs, namespaces, caches);
    } catch (error) {
      await namespaces.close();
      throw error;
    }
  }

  /** `env` is what the command would get outside. */
  launch(env: Record<string, string>, { binds = [], writesSettings, guest, onRefusal }: LaunchOptions = {}): Launch {
    const place = { ...this.options.place, binds: [...this.options.place.binds, ...binds] };
    const home = homeOf(env);
    const secrets = secretMounts(home, env, (text) => this.fileWith(text));
    const { mounts: caches } = this.caches;
    const layout = layOutMounts({ place, writesSettings, home, env, temporary: TEMPORARY, caches, secrets });
    if (guest) admitGuest(layout.mounts, guest);
    const serial = this.commandCount++;
    const address = `127.77.${Math.floor(serial / 250) % 250}.${(serial % 250) + 1}`;
    if (onRefusal) this.refusalListeners.set(address, onRefusal);
    const proxied = proxyVariables(`http://${address}:${PROXY_PORT}`, this.options.settings().hosts);
    const user = ['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
    const confined = [...ISOLATION, '--share-net', ...user, ...OWN_DEVICES, ...layout.mounts.args];
    return {
      argv: [...this.namespaces.entry, this.programs.bwrap, ...confined, '--chdir', place.cwd, '--'],
      cwd: '/',
      env: { ...env, ...this.caches.env, ...layout.env, ...proxied },
      causesIn: (output) => sandboxCauses(output, layout.mounts),
      release: () => void this.refusalListeners.delete(address),
    };
  }

  annex(hosts: readonly string[], env: Record<string, string>): Promise<Sandbox> {
    const proxies = Object.fromEntries(Object.entries(env).filter(([name]) => /_proxy$/i.test(name)));
    const settings: SandboxOptions['settings'] = () => {
      const usual = this.options.settings();
      return { ...usual, env: { ...usual.env, ...proxies }, hosts: [...usual.hosts, ...hosts] };
    };
    return Sandbox.open({ ...this.options, settings, onLost() {} });
  }

  /** Makes `<folder>/files` show `real` to binds, with changes kept in `folder`. False where the system can't. */
  overlay(real: string, folder: string): Promise<boolean> {
    return mountOverlay(this.namespaces, this.programs.mount, real, folder);
  }

  unmountOverlay(folder: string): Promise<void> {
    return unmountOverlay(this.namespaces, this.programs.mount, folder);
  }

  /** Empties /tmp, and drops what builds have installed into the caches, so that the next command finds neither. */
  async forgetOutputs(): Promise<void> {
    const temporary = this.namespaces.fromOutside(TEMPORARY);
    const built = this.caches.builtLocally();
    await Promise.all([...readdirSync(temporary).map((name) => join(temporary, name)), ...built].map(removeAll));
  }

  close(): Promise<void> {
    this.isClosing = true;
    for (const client of this.clients) client.destroy();
    return this.namespaces.close();
  }

  private reportRefusal(message: string, { localAddress = '' }: Socket): void {
    const asker = this.refusalListeners.get(localAddress);
    // An address that an earlier command saved in a file could be in use by any.
    for (const listener of asker ? [asker] : this.refusalListeners.values()) listener(message);
  }

  private fileWith(text: string): string {
    const known = this.files.get(text);
    if (known) return known;
    const path = `${SCRATCH}/file-${this.files.size}`;
    writeFileSync(this.namespaces.fromOutside(path), text, { mode: 0o600 });
    this.files.set(text, path);
    return path;
  }
}
