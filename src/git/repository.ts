import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { withoutGitPointers } from '../exec/environment.ts';
import { UsageError } from '../text/errors.ts';
import type { Commit } from './log.ts';
import { Objects } from './objects.ts';
import { SETTING_FLAGS, runGit, type GitOptions } from './run.ts';
import { pathOutside } from '../files/paths.ts';
import { splitAtNul } from '../text/fields.ts';

export const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: 'Wilk',
  GIT_AUTHOR_EMAIL: 'wilk@localhost',
  GIT_COMMITTER_NAME: 'Wilk',
  GIT_COMMITTER_EMAIL: 'wilk@localhost',
};
/** Leaves a signer no terminal or window to ask in. One that asks by other means, such as for a touch, runs out of time. */
const NO_PROMPTS = { GPG_TTY: undefined, DISPLAY: undefined, WAYLAND_DISPLAY: undefined, SSH_ASKPASS_REQUIRE: 'never' };
const SIGNING_MS = 10_000;

/** The user's repository. Only fast-forward.ts writes their checkout or index through it. */
export class Repository {
  top = '';
  /** The git directory that all its worktrees share. */
  gitFolder = '';
  /** The project's folder, from `top`. */
  prefix = '';
  readonly objects = new Objects((args, options) => this.run(args, options));
  readonly env: Record<string, string | undefined>;
  private identity?: Promise<Record<string, string>>;
  private settings?: Promise<[string, string][]>;

  private constructor(project: string, env: Record<string, string | undefined>) {
    this.env = {
      ...withoutGitPointers(env),
      PATH: pathOutside(project),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
    };
  }

  /** Throws a `UsageError` unless `project` is in a repository that has a commit. `what` needs one. */
  static async around(
    project: string,
    env: Record<string, string | undefined>,
    what = 'A run on a branch',
  ): Promise<Repository> {
    const repository = new Repository(project, env);
    const found = await repository
      .git(['rev-parse', '--show-toplevel', '--git-common-dir', '--show-prefix'], { cwd: project })
      .catch((error: Error) => {
        const remedy = /not a git repository/.test(error.message)
          ? 'This folder is in none: run "git init", and commit.'
          : error.message;
        throw new UsageError(`${what} needs a git repository. ${remedy}`);
      });
    const [top = '', gitFolder = '', prefix = ''] = found.split('\n');
    Object.assign(repository, { top, gitFolder: realpathSync(resolve(project, gitFolder)), prefix });
    if (!(await repository.resolve('HEAD')))
      throw new UsageError(
        `${what} needs a commit to start from, and this repository has no commit yet. Commit first.`,
      );
    return repository;
  }

  run(args: string[], { cwd = this.top, env, ...options }: GitOptions = {}): Promise<Buffer> {
    return runGit(['git', ...SETTING_FLAGS, ...args], { ...options, cwd, env: { ...this.env, ...env } });
  }

  /** The same as text, without the last line's end. */
  async git(args: string[], options?: GitOptions): Promise<string> {
    return String(await this.run(args, options)).replace(/\r?\n$/, '');
  }

  /** The commit or other object that a name stands for. */
  async resolve(name: string): Promise<string | undefined> {
    return (
      (await this.git(['rev-parse', '--verify', '--quiet', '--end-of-options', name], { mayBeNo: true })) || undefined
    );
  }

  /** Every setting of the user's that is in force here, the last of a name winning. */
  config(): Promise<[name: string, value: string][]> {
    this.settings ??= runGit(['git', 'config', '--list', '-z'], { cwd: this.top, env: this.env }).then((output) =>
      splitAtNul(output).map((line) => {
        const [name = '', ...value] = line.split('\n');
        return [name, value.length ? value.join('\n') : 'true'];
      }),
    );
    return this.settings;
  }

  async setting(name: string): Promise<string | undefined> {
    return (await this.config()).findLast(([key]) => key === name)?.[1];
  }

  async branch(name: string): Promise<{ tip: string; tree: string; checkedOutIn: string } | undefined> {
    const ref = `refs/heads/${name}`;
    const format = '--format=%(refname)%00%(objectname)%00%(tree)%00%(worktreepath)';
    const rows = (await this.git(['for-each-ref', format, ref])).split('\n').map((line) => line.split('\0'));
    const [, tip, tree = '', checkedOutIn = ''] = rows.find(([found]) => found === ref) ?? [];
    return tip ? { tip, tree, checkedOutIn } : undefined;
  }

  /** Undefined for a detached `HEAD`. */
  async currentBranch(): Promise<string | undefined> {
    return (await this.git(['branch', '--show-current'])) || undefined;
  }

  /** Fails unless the branch is at `from`, or with no `from` is new, so no commit of the user's is ever dropped. */
  async moveBranch(name: string, to: string, from = ''): Promise<void> {
    await this.git(['update-ref', '-m', 'wilk', `refs/heads/${name}`, to, from], { env: await this.author() });
  }

  /** Fails unless the branch is at `at`. */
  async deleteBranch(name: string, at: string): Promise<void> {
    await this.git(['update-ref', '-d', `refs/heads/${name}`, at]);
  }

  /** It is signed if git is set to sign, unless it is only `forKeeping`. With `isUnasked`, no passphrase is waited for. */
  async commit(
    tree: string,
    parents: readonly string[],
    message: string,
    { forKeeping, isUnasked, author }: { forKeeping?: boolean; isUnasked?: boolean; author?: Commit['author'] } = {},
  ): Promise<string> {
    const signs = !forKeeping && (await this.signs());
    const flags = [signs ? '-S' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent])];
    const given = author && {
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_AUTHOR_DATE: `@${author.date}`,
    };
    const env = { ...(await this.author()), ...given, ...(isUnasked && NO_PROMPTS) };
    const signal = signs && isUnasked ? AbortSignal.timeout(SIGNING_MS) : undefined;
    return this.git(['commit-tree', ...flags, tree], { input: `${message}\n`, env, signal }).catch((error: unknown) =>
      Promise.reject(signal?.aborted ? new Error('the signer gave no answer') : error),
    );
  }

  async signs(): Promise<boolean> {
    return /^(?:true|yes|on|1)$/i.test((await this.setting('commit.gpgsign')) ?? '');
  }

  /** The paths that differ from `HEAD` in the user's checkout, untracked ones too. */
  async uncommitted(): Promise<string[]> {
    const flags = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
    // A filter's script is in the checkout, where a worker may have changed it.
    const filters = (await this.config()).flatMap(([name]) =>
      /^filter\..+\.(?:clean|process|required)$/.test(name) && !name.startsWith('filter.lfs.')
        ? ['-c', `${name}=`]
        : [],
    );
    return splitAtNul(await this.git([...filters, 'status', ...flags])).map((line) => line.slice(3));
  }

  private author(): Promise<Record<string, string>> {
    this.identity ??= this.git(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']).then(
      () => ({}),
      () => OWN_IDENTITY,
    );
    return this.identity;
  }
}
