// Where a branch is pushed to, and which forge that is.
import { execa } from 'execa';
import type { Repository } from '../git/repository.ts';
import { UsageError } from '../text/errors.ts';
import { Api, type Environment, type Program } from './api.ts';
import type { Address, Forge } from './forge.ts';
import { GitHub } from './github.ts';
import { GitLab } from './gitlab.ts';

const PUBLIC_HOSTS: Record<string, Program> = { 'github.com': 'gh', 'gitlab.com': 'glab' };
/** Where those two take ssh on port 443. */
const SSH_HOSTS: Record<string, string> = { 'ssh.github.com': 'github.com', 'altssh.gitlab.com': 'gitlab.com' };
const FORGES = { gh: GitHub, glab: GitLab };

export interface Remote {
  forge: Forge;
  /** Git's name for the remote that the branch is pushed to. */
  name: string;
  /** The remote that has the base, and the base's name there. */
  base: { remote: string; branch: string };
}

/** Nothing for a remote that is a folder. */
export function parseRemoteUrl(url: string): (Address & { isSsh: boolean }) | undefined {
  // `user@host:path` is short for an ssh address.
  const full = url.replace(/^([^/:]+):(?!\/\/)\/?/, 'ssh://$1/');
  const [, scheme = '', host, port = '', path] =
    /^(https?|ssh|git):\/\/(?:[^/]*@)?(\w[\w.-]*)(:\d+)?\/(.+)$/.exec(full) ?? [];
  if (!host || !path) return undefined;
  return {
    host: host.toLowerCase() + (scheme.startsWith('http') ? port : ''),
    path: path.replace(/(?:\.git)?\/*$/, ''),
    isSsh: scheme === 'ssh',
  };
}

/** People with two accounts give a host another name in ~/.ssh/config. `ssh -G` connects to nothing. */
async function hostBehind(alias: string, env: Environment): Promise<string> {
  const { stdout } = await execa('ssh', ['-G', alias], { env, extendEnv: false, stdin: 'ignore', reject: false });
  const host = /^hostname (.+)$/m.exec(stdout ?? '')?.[1] ?? alias;
  return SSH_HOSTS[host] ?? host;
}

async function addressOf(repository: Repository, remote: string): Promise<Address & { isSsh: boolean }> {
  const address = parseRemoteUrl(await repository.git(['remote', 'get-url', '--', remote]));
  if (!address) throw new UsageError(`The remote ${remote} is not on GitHub or GitLab, so it has no pull requests.`);
  return address;
}

/** A program is used only for a host that is known to be its own, since it would send its token to any. */
async function apiFor(hosts: readonly string[], env: Environment, signal?: AbortSignal): Promise<Api> {
  for (const host of hosts) {
    const known = PUBLIC_HOSTS[host];
    if (known) return new Api(known, host, env, signal);
    for (const program of ['gh', 'glab'] as const) {
      const api = new Api(program, host, env, signal);
      if (await api.isSetUp()) return api;
    }
  }
  const host = hosts.at(-1);
  throw new UsageError(
    `Neither gh nor glab is logged in to ${host}. Run "gh auth login --hostname ${host}" for GitHub, or "glab auth login --hostname ${host}" for GitLab.`,
  );
}

/** As git would choose them. Throws a `UsageError` where there can be no pull request. */
export async function remoteFor(
  repository: Repository,
  branch: string,
  base: string,
  signal?: AbortSignal,
): Promise<Remote> {
  const names = (await repository.git(['remote'])).split('\n').filter(Boolean);
  const named = async (setting: string): Promise<string | undefined> => {
    const name = await repository.setting(setting);
    return names.find((each) => each === name);
  };
  const tracked = await named(`branch.${base}.remote`);
  const target = tracked ?? (names.length === 1 ? names[0] : names.find((name) => name === 'origin'));
  if (!target)
    throw new UsageError(`${base} has no remote to open a pull request on. Add one: git remote add origin <address>`);
  const name = (await named(`branch.${branch}.pushremote`)) ?? (await named('remote.pushdefault')) ?? target;
  const upstream = tracked && (await repository.setting(`branch.${base}.merge`))?.replace('refs/heads/', '');

  const [to, from] = await Promise.all([addressOf(repository, target), addressOf(repository, name)]);
  const hosts = new Set([to.host, to.isSsh ? await hostBehind(to.host, repository.env) : to.host]);
  const api = await apiFor([...hosts], repository.env, signal);
  return { forge: new FORGES[api.program](api, to, from), name, base: { remote: target, branch: upstream ?? base } };
}
