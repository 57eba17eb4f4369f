import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError, codeOf, messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { pathOutside, runGit, splitAtNul } from './run.ts';

export interface GitOptions {
  input?: string | Buffer;
  cwd?: string;
  env?: Record<string, string>;
  /** Exit code 1 is an answer, such as "no" or "with conflicts", and no fault. */
  mayBeNo?: boolean;
}

export interface DiffStat {
  files: string[];
  added: number;
  removed: number;
  /** Repositories inside this one that the change adds or moves. Git records only which commit each is at. */
  nested: string[];
}

/** No hook runs, since a model may have written it. The rest keeps Wilk's own indexes plain and whole. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'submodule.recurse=false',
  'log.showSignature=false',
  'gc.auto=0',
].flatMap((setting) => ['-c', setting]);
const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: 'Wilk',
  GIT_AUTHOR_EMAIL: 'wilk@localhost',
  GIT_COMMITTER_NAME: 'Wilk',
  GIT_COMMITTER_EMAIL: 'wilk@localhost',
};
const POINTS_ELSEWHERE = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|EXTERNAL_DIFF)$/;

/** The user's repository, used with the user's own git settings. Nothing here writes their checkout or index. */
export class Repository {
  top = '';
  /** The git directory that all its worktrees share. */
  gitFolder = '';
  /** The project's folder, from `top`. */
  prefix = '';
  private identity?: Promise<Record<string, string>>;
  private readonly env: Record<string, string | undefined>;

  private constructor(project: string, env: Record<string, string | undefined>) {
    const kept = Object.entries(env).filter(([name]) => !POINTS_ELSEWHERE.test(name));
    this.env = {
      ...Object.fromEntries(kept),
      PATH: pathOutside(project),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
    };
  }

  /** Throws a `UsageError` unless `project` is in a repository that has a commit. */
  static async around(project: string, env: Record<string, string | undefined>): Promise<Repository> {
    const repository = new Repository(project, env);
    const found = await repository
      .git(['rev-parse', '--show-toplevel', '--git-common-dir', '--show-prefix'], { cwd: project })
      .catch((error: Error) => {
        const remedy = /not a git repository/.test(error.message)
          ? 'This folder is in none: run "git init", and commit.'
          : error.message;
        throw new UsageError(`A run on a branch needs a git repository. ${remedy}`);
      });
    const [top = '', gitFolder = '', prefix = ''] = found.split('\n');
    Object.assign(repository, { top, gitFolder: realpathSync(resolve(project, gitFolder)), prefix });
    if (!(await repository.resolve('HEAD')))
      throw new UsageError('This repository has no commit yet, so there is nothing to branch from. Commit first.');
    return repository;
  }

  async git(args: string[], { input = '', cwd = this.top, env, mayBeNo }: GitOptions = {}): Promise<string> {
    const options = { cwd, env: { ...this.env, ...env } };
    const { output, complaint, code } = await runGit([...SETTINGS, ...args], input, options).catch((error: unknown) => {
      const isMissing = codeOf(error) === 'ENOENT' && existsSync(cwd);
      throw new Error(isMissing ? 'git is not installed.' : `git failed: ${messageOf(error)}`);
    });
    if (code === 0 || (code === 1 && mayBeNo)) return String(output).replace(/\r?\n$/, '');
    const lines = complaint.split('\n');
    const complaints = lines.filter((line) => /^(?:fatal|error):/.test(line));
    throw new Error(`git failed: ${oneLine((complaints.length ? complaints : lines).join(' '))}`);
  }

  /** The commit or other object that a name stands for. */
  async resolve(name: string): Promise<string | undefined> {
    return (await this.git(['rev-parse', '--verify', '--quiet', name], { mayBeNo: true })) || undefined;
  }

  async branch(name: string): Promise<{ tip: string; checkedOutIn: string } | undefined> {
    const ref = `refs/heads/${name}`;
    const lines = (
      await this.git(['for-each-ref', '--format=%(refname)%00%(objectname)%00%(worktreepath)', ref])
    ).split('\n');
    const [, tip, checkedOutIn = ''] = lines.map((line) => line.split('\0')).find(([found]) => found === ref) ?? [];
    return tip ? { tip, checkedOutIn } : undefined;
  }

  /** Fails unless the branch is at `from`, or with no `from` is new, so no commit of the user's is ever dropped. */
  async moveBranch(name: string, to: string, from = ''): Promise<void> {
    await this.git(['update-ref', '-m', 'wilk', `refs/heads/${name}`, to, from], { env: await this.author() });
  }

  async commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    return this.git(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], {
      input: `${message}\n`,
      env: await this.author(),
    });
  }

  async diffStat(from: string, to: string, except?: string): Promise<DiffStat> {
    const output = await this.git(['diff-tree', '-r', '-z', '--no-renames', '--raw', '--numstat', from, to]);
    const counts = [...output.matchAll(/(?<=\0)([\d-]+)\t([\d-]+)\t([^\0]+)/g)].filter(
      ([, , , path]) => path !== except,
    );
    const sum = (column: number): number => counts.reduce((total, found) => total + (Number(found[column]) || 0), 0);
    const nested = [...output.matchAll(/:\d+ 160000 [^\0]+\0([^\0]+)/g)].map(([, path = '']) => path);
    return { files: counts.map(([, , , path = '']) => path), added: sum(1), removed: sum(2), nested };
  }

  patch(from: string, to: string, paths: readonly string[] = []): Promise<string> {
    return this.git(['--literal-pathspecs', 'diff-tree', '-r', '-p', '-M', '--no-color', from, to, '--', ...paths]);
  }

  /** The paths that differ from `HEAD` in the user's checkout, untracked ones too. */
  async uncommitted(): Promise<string[]> {
    return splitAtNul(await this.git(['status', '--porcelain', '-z', '--no-renames'])).map((line) => line.slice(3));
  }

  /** The text of the user's own ignore file, which holds for all their repositories. */
  async personalExcludes(): Promise<string> {
    const usual = join(this.env.XDG_CONFIG_HOME || join(this.env.HOME ?? homedir(), '.config'), 'git/ignore');
    const file = (await this.git(['config', '--path', 'core.excludesFile'], { mayBeNo: true })) || usual;
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }

  private author(): Promise<Record<string, string>> {
    this.identity ??= this.git(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']).then(
      () => ({}),
      () => OWN_IDENTITY,
    );
    return this.identity;
  }
}
