import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { withheldNames } from '../../config/secret-variables.ts';
import { isWithin } from '../../files/paths.ts';
import { removePlaceholder } from '../../files/placeholders.ts';
import { removeAll } from '../../files/remove.ts';
import type { AnnexOptions, Host, Launch, LaunchOptions, Place } from '../host.ts';
import { sandboxCauses, variablesNamedIn } from './blame.ts';
import { openCaches, type Caches } from './caches.ts';
import type { Guard } from './guard.ts';
import { guardedIn, type Guarded } from './guarded.ts';
import { admitGuest } from './guest.ts';
import { homeOf, layOutMounts, layOutSurroundings, type Surroundings } from './layout.ts';
import { Namespaces, PROXY_PORT, SCRATCH } from './namespaces.ts';
import { offlineVariables } from './offline.ts';
import { mountOverlay, unmountOverlay } from './overlay.ts';
import { Ports } from './ports.ts';
import { ISOLATION, OWN_DEVICES, requireSandbox, type SandboxPrograms } from './programs.ts';
import { createProxy, proxyVariables } from './proxy.ts';
import type { SandboxSettings } from './settings.ts';
import { surveyPlace, type Survey } from './survey.ts';

const TEMPORARY = `${SCRATCH}/tmp`;
/** How long the commands share one look at the home folder. A step's many calls of git come well within it. */
const SURROUNDINGS_MS = 3000;

export interface SandboxOptions {
  place: Place;
  /** As they are now. */
  settings(): SandboxSettings;
  /** Called if it ends without being closed, as when its process is killed. */
  onLost(): void;
  onRequest?: AnnexOptions['onRequest'];
}

function without(names: readonly string[], env: Record<string, string>): Record<string, string> {
  // Git refuses to start if one of the settings that GIT_CONFIG_COUNT counts has no value.
  const emptied = names.filter((name) => name.startsWith('GIT_CONFIG_VALUE_')).map((name) => [name, ''] as const);
  return Object.fromEntries([...Object.entries(env).filter(([name]) => !names.includes(name)), ...emptied]);
}

/** One workspace's sandbox: the loopback, /tmp and caches that its commands share, and their proxy. */
export class Sandbox implements Host {
  readonly isConfined = true;
  /** Each command reaches the proxy at a loopback address of its own, which tells whose request was refused. */
  private readonly refusalListeners = new Map<string, (message: string) => void>();
  private commandCount = 0;
  private isClosing = false;
  private readonly clients = new Set<Socket>();
  private readonly files = new Map<string, string>();
  private readonly surroundings = new Map<string, Surroundings>();
  private surroundingsSince = 0;
  /** Of the commands that are running. */
  private readonly guards = new Set<Guard>();
  private readonly ports: Ports;
  private hasNamedVariables = false;

  private constructor(
    private readonly options: SandboxOptions,
    private readonly programs: SandboxPrograms,
    private readonly namespaces: Namespaces,
    private readonly caches: Caches,
    private readonly survey: Survey,
  ) {
    const proxy = createProxy({
      rules: () => ({ ...options.settings(), connectInside: (host, port) => namespaces.connect(host, port) }),
      onRequest: options.onRequest,
      onRefusal: (message, client) => this.reportRefusal(message, client),
    });
    void namespaces.closed.then(async () => {
      await this.ports.forward([]);
      if (!this.isClosing) options.onLost();
    });
    const keep = (client: Socket): void =>
      void this.clients.add(client.setNoDelay().once('close', () => this.clients.delete(client)));
    this.ports = new Ports(namespaces, keep);
    namespaces.listener.on('connection', (client) => {
      keep(client);
      proxy.emit('connection', client);
    });
  }

  static async open(options: SandboxOptions, known?: Survey): Promise<Sandbox> {
    const { env } = options.settings();
    const { cwd, binds } = options.place;
    const programs = requireSandbox(env);
    const opening = Namespaces.open(programs);
    try {
      const survey = known ?? surveyPlace(options.place, env);
      const namespaces = await opening;
      mkdirSync(namespaces.fromOutside(TEMPORARY));
      const caches = await openCaches({
        namespaces,
        programs,
        home: homeOf(env),
        env,
        writable: binds[0]?.path ?? cwd,
      });
      return await new Sandbox(options, programs, namespaces, caches, survey).ready();
    } catch (error) {
      await (await opening).close();
      throw error;
    }
  }

  /** Call it before a command, since a server on an allowed port of this machine may have been started meanwhile. */
  async ready(): Promise<this> {
    await this.ports.forward(this.options.settings().hosts);
    return this;
  }

  /** What can't be written in the user's folder. A checkout of Wilk's has none of it. */
  guarded(settings = this.options.settings()): Guarded | undefined {
    const { repositories } = this.survey;
    return repositories && guardedIn(this.options.place.cwd, repositories, settings);
  }

  /** `env` is what the command would get outside. */
  launch(env: Record<string, string>, options: LaunchOptions = {}): Launch {
    const { binds = [], guest, onRefusal } = options;
    const own = this.options.place;
    const place = { ...own, binds: [...own.binds, ...binds] };
    const usual = this.options.settings();
    const variables = withheldNames({ env, settings: { 'commands.env': [...(usual.passed ?? [])] } });
    const guarded = this.guarded(usual);
    const surroundings = this.surroundingsFor({ ...usual, env }, guarded);
    const { mounts, guard } = layOutMounts({ ...options, place, surroundings, guarded, fileWith: this.fileWith });
    this.guards.add(guard);
    if (guest) admitGuest(mounts, guest);

    const serial = this.commandCount++;
    const address = `127.77.${Math.floor(serial / 250) % 250}.${(serial % 250) + 1}`;
    if (onRefusal) this.refusalListeners.set(address, onRefusal);
    const proxied = {
      ...proxyVariables(`http://${address}:${PROXY_PORT}`, usual.hosts),
      ...offlineVariables(place.cwd, usual.hosts),
    };
    const user = ['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
    const confined = [...ISOLATION, '--share-net', ...user, ...OWN_DEVICES, ...mounts.args];
    const usedVariables = (): string[] => this.usedAmong(variables, env);
    const withheld = {
      mounts,
      cwd: place.cwd,
      home: homeOf(env),
      variables,
      links: this.survey.refused,
      usedVariables,
    };
    return {
      argv: [...this.namespaces.entry, this.programs.bwrap, ...confined, '--chdir', place.cwd, '--'],
      cwd: '/',
      env: { ...without(variables, env), ...this.caches.env, ...surroundings.env, ...proxied },
      causesIn: (output, command = '') => sandboxCauses(output, command, withheld),
      takeBack: () => guard.check(),
      release: () => {
        this.refusalListeners.delete(address);
        this.guards.delete(guard);
        return guard.end();
      },
    };
  }

  allowWrite(path: string): void {
    for (const guard of this.guards) guard.allow(path);
    for (let each = path; isWithin(this.options.place.cwd, dirname(each)) && each !== '/'; each = dirname(each))
      removePlaceholder(each);
  }

  annex({ hosts, env, onRequest }: AnnexOptions): Promise<Sandbox> {
    const proxies = Object.fromEntries(Object.entries(env).filter(([name]) => /_proxy$/i.test(name)));
    const settings: SandboxOptions['settings'] = () => {
      const usual = this.options.settings();
      return { ...usual, env: { ...usual.env, ...proxies }, hosts: [...usual.hosts, ...hosts] };
    };
    return Sandbox.open({ ...this.options, settings, onRequest, onLost() {} }, { ...this.survey, end() {} });
  }

  /** Makes `<folder>/files` show `real` to binds, with changes kept in `folder`. False where the system can't. */
  overlay(real: string, folder: string): Promise<boolean> {
    return mountOverlay(this.namespaces, this.programs.mount, real, folder);
  }

  unmountOverlay(folder: string): Promise<void> {
    return unmountOverlay(this.namespaces, this.programs.mount, folder);
  }

  /** Empties /tmp, and drops from the caches what belongs to no tool, so that the next command finds neither. */
  async forgetOutputs(): Promise<void> {
    const temporary = this.namespaces.fromOutside(TEMPORARY);
    const outputs = this.caches.outputs();
    await Promise.all([...readdirSync(temporary).map((name) => join(temporary, name)), ...outputs].map(removeAll));
  }

  async close(): Promise<void> {
    this.isClosing = true;
    for (const client of this.clients) client.destroy();
    await this.namespaces.close();
    for (const guard of this.guards) guard.end();
    this.survey.end();
  }

  private surroundingsFor(settings: SandboxSettings, guarded?: Guarded): Surroundings {
    if (performance.now() > this.surroundingsSince + SURROUNDINGS_MS) {
      this.surroundings.clear();
      this.surroundingsSince = performance.now();
    }
    const paths = Object.entries(settings.env).filter(([, value]) => value.includes('/'));
    const key = JSON.stringify([paths, settings.read, settings.passed]);
    const { options, survey, caches, fileWith } = this;
    const parts = { place: options.place, libraries: survey.libraries, temporary: TEMPORARY, caches, fileWith };
    const surroundings = this.surroundings.get(key) ?? layOutSurroundings({ ...parts, settings, guarded });
    this.surroundings.set(key, surroundings);
    return surroundings;
  }

  /** Only once, since it searches the project, and most failures have another cause. */
  private usedAmong(variables: string[], env: Record<string, string>): string[] {
    if (this.hasNamedVariables) return [];
    this.hasNamedVariables = true;
    const { cwd, binds } = this.options.place;
    return variablesNamedIn(binds[0]?.source ?? cwd, variables, env);
  }

  private reportRefusal(message: string, { localAddress = '' }: Socket): void {
    const asker = this.refusalListeners.get(localAddress);
    // An address that an earlier command saved in a file could be in use by any.
    for (const listener of asker ? [asker] : this.refusalListeners.values()) listener(message);
  }

  private readonly fileWith = (text: string): string => {
    const known = this.files.get(text);
    if (known) return known;
    const path = `${SCRATCH}/file-${this.files.size}`;
    writeFileSync(this.namespaces.fromOutside(path), text, { mode: 0o600 });
    this.files.set(text, path);
    return path;
  };
}
