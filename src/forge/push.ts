// The one place where Wilk pushes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Repository } from '../git/repository.ts';
import { SETTING_FLAGS } from '../git/run.ts';
import { oneLine } from '../text/sanitise.ts';
import { quoteWord } from '../text/shell.ts';
import type { PullRequest } from './forge.ts';

/** That one branch and nothing else, whatever the user's settings add to a push. */
const ONLY_THE_BRANCH = ['--no-verify', '--no-follow-tags', '--recurse-submodules=no'];

/** Not `Repository.run`, which drops the remote's own words, and those say why it refused. No hook runs. */
async function reach(repository: Repository, args: string[], what: string, signal?: AbortSignal): Promise<string> {
  const { top: cwd, env } = repository;
  const options = { cwd, env, extendEnv: false, stdin: 'ignore', cancelSignal: signal, reject: false } as const;
  const { failed, stdout, stderr } = await execa('git', [...SETTING_FLAGS, ...args], options);
  signal?.throwIfAborted();
  if (!failed) return stdout;
  const said = stderr.split('\n').filter((line) => !/^(?:hint:|To |error: failed to push)/.test(line));
  throw new Error(`${what}: ${oneLine(said.join(' '), 1000)}`);
}

/**
 * What the remote has as the branch, or '' if nothing: the lease for a push. Throws if that may hold somebody else's
 * commits. A remote-tracking ref would be no lease, since any fetch moves it.
 */
export async function leaseFor(
  repository: Repository,
  remote: string,
  branch: string,
  pull?: PullRequest,
  signal?: AbortSignal,
): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const url = await repository.git(['remote', 'get-url', '--push', '--', remote]);
  const listed = await reach(repository, ['ls-remote', '--', url, ref], `${remote} can't be reached`, signal);
  const [theirs = ''] =
    listed
      .split('\n')
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split('\t') ?? [];
  if (!theirs || (pull?.state === 'merged' && pull.head === theirs)) return theirs;
  if (await repository.resolve(`${theirs}^{commit}`)) {
    const earlierTips = (await repository.git(['rev-list', '--walk-reflogs', ref, '--'])).split('\n').filter(Boolean);
    const input = [theirs, ...[ref, ...earlierTips].map((tip) => `^${tip}`)].join('\n');
    if (!(await repository.git(['rev-list', '-1', '--stdin'], { input }))) return theirs;
  }
  const pullThem = `git switch ${quoteWord(branch)} && git pull --rebase ${quoteWord(remote)} ${quoteWord(branch)} && git switch -`;
  throw new Error(
    `${branch} on ${remote} has commits that yours never had, so nothing was pushed. Take them in, or delete that branch there. To take them in: ${pullThem}`,
  );
}

/** Fails unless the remote's branch is still at `lease`. */
export async function push(
  repository: Repository,
  remote: string,
  { branch, commit, lease }: { branch: string; commit: string; lease: string },
  signal?: AbortSignal,
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const refused = `The push to ${remote} failed`;
  // Large files are usually sent by a hook.
  if (existsSync(join(repository.gitFolder, 'lfs/objects')))
    await reach(repository, ['lfs', 'push', remote, commit], refused, signal);
  const args = ['push', ...ONLY_THE_BRANCH, `--force-with-lease=${ref}:${lease}`, '--', remote, `${commit}:${ref}`];
  await reach(repository, ['-c', `remote.${remote}.mirror=false`, ...args], refused, signal);
}
