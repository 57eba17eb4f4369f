import { spawn } from 'node:child_process';
import { existsSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../text/errors.ts';
import type { SharedLogin } from './login.ts';
import { refreshTokensIn, secretsIn } from './renewal.ts';

/** For a change that the system doesn't announce, as on a network's disk. */
const POLL_MS = 500;

/** Where logins are refreshed. Of an https address, the proxy sees only the host. */
const TOKEN_SERVER = /auth|login|refresh|\btoken\b|^platform\.claude\.com|^chat\.qwen\.ai/i;
const REFRESH_MS = 5000;
const REFRESH_POLL_MS = 50;

export interface LoginListener {
  onSecrets(values: string[]): void;
  warn(text: string): void;
}

/** Any start of Wilk recovers logins, so this starts it if this process ends without a word. */
function startGuardian(): () => void {
  const wilk = [process.execPath, process.argv[1] ?? '', '--version'];
  const guardian = spawn('/bin/sh', ['-c', 'read -r _ || exec "$@"', 'sh', ...wilk], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guardian.on('error', () => {}).stdin.on('error', () => {});
  return () => guardian.stdin.end('\n');
}

/** Keeps logins in step for as long as their agent may run. */
export class LoginKeeper {
  private readonly logins: SharedLogin[] = [];
  private readonly stops: (() => void)[] = [];
  /** Changes whenever a login is refreshed, by anybody. */
  version = '';

  constructor(private readonly listener: LoginListener) {}

  has(copy: string): boolean {
    return this.logins.some((login) => login.copy === copy);
  }

  add(login: SharedLogin): void {
    if (!this.logins.length) {
      const timer = setInterval(() => this.sync(), POLL_MS).unref();
      this.stops.push(() => clearInterval(timer), startGuardian());
    }
    this.logins.push(login);
    for (const file of [login.original, login.copy]) this.watch(file);
    this.sync();
  }

  sync(): void {
    const held = this.logins.map((login) => this.trying(login, () => login.sync()) ?? {});
    this.version = held.flatMap(refreshTokensIn).join();
    this.listener.onSecrets(held.flatMap(secretsIn));
  }

  /** For a request that an agent makes: if it may be a refresh, this resolves once that is saved, or has had its time. */
  async whenSaved({ hostname, pathname }: URL): Promise<void> {
    if (!this.version || !TOKEN_SERVER.test(hostname + pathname)) return;
    const [before, until] = [this.version, performance.now() + REFRESH_MS];
    while (this.version === before && performance.now() < until) await sleep(REFRESH_POLL_MS);
  }

  /** False if a copy is left, since it could not be saved. */
  close(): boolean {
    const logins = this.logins.splice(0);
    for (const login of logins) this.trying(login, () => login.close());
    for (const stop of this.stops.splice(0)) stop();
    return !logins.some(({ copy }) => existsSync(copy));
  }

  /** By its folder, since agents save by renaming. */
  private watch(file: string): void {
    try {
      const watcher = watch(dirname(file), { persistent: false }, (_, name) => name === basename(file) && this.sync());
      this.stops.push(() => watcher.close());
      watcher.on('error', () => {});
    } catch {
      // The user has run out of watches, which leaves the polling.
    }
  }

  private trying<Value>({ original, copy }: SharedLogin, work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      this.listener.warn(`Wilk can't keep ${original} in step with the agent's copy, ${copy}: ${messageOf(error)}`);
      return undefined;
    }
  }
}
