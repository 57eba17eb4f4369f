// In place, the sandbox lets nothing write to the user's git directory, so a git command that must do so runs outside it.
// Its question says that, and names each way by which git could then run what a worker wrote.
import { basename, dirname, join, relative } from 'node:path';
import { gitSettingsOf, type Guarded } from '../../exec/sandbox/guarded.ts';
import { existing } from '../../exec/sandbox/mounts.ts';
import { pathOutside, isWithin, statsOf } from '../../files/paths.ts';
import { entriesOf, smallText } from '../../files/walk.ts';
import { foldersUpToRepository } from '../../config/paths.ts';
import { withoutGitPointers } from '../../exec/environment.ts';
import { runGit } from '../../git/run.ts';
import { splitAtNul } from '../../text/fields.ts';
import type { Analysis } from '../../policy/analysis.ts';
import { gitWritesOf, type GitCall } from '../../policy/git-writes.ts';
import { pathOf, type PathContext } from '../../policy/warnings.ts';
import { literal } from '../../policy/word.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { oneLine } from '../../text/sanitise.ts';
import { projectSandbox } from './confine.ts';

const OUTSIDE = 'will run outside the sandbox';

/** The hooks that only some subcommands run. Any other may be run by all. */
const HOOKS_OF: [hook: RegExp, subcommand: RegExp][] = [
  [/commit|merge|rewrite|rebase|applypatch/, /^(?:commit|merge|pull|rebase|revert|cherry-pick|am)$/],
  [/^pre-push$/, /^push$/],
  [/^post-checkout$/, /^(?:checkout|switch|restore|rebase|pull|bisect|worktree|submodule)$/],
];
const LFS_HOOK = /^#!\/bin\/sh\ncommand -v git-lfs [^\n]*\ngit lfs [\w-]+ "\$@"\s*$/;
/** These are run on the project's files, in its folder. */
const RUNS_ON_FILES =
  /^(?:(?:filter|merge|diff|hook)\.(?!lfs\.).+\.(?:clean|smudge|process|driver|textconv|command)|diff\.external)$/;
const NAMES_PROGRAM = /^(?:core\.(?:fsmonitor|sshcommand|askpass)|gpg\.(?:.+\.)?program|credential\.(?:.+\.)?helper)$/;

function hooksRunBy(calls: GitCall[], { hooks }: Guarded): string[] {
  const folder = hooks && (basename(hooks) === '_' ? dirname(hooks) : hooks);
  const isRun = (name: string): boolean => {
    const [, subcommands = /^/] = HOOKS_OF.find(([hook]) => hook.test(name)) ?? [];
    return calls.some(({ subcommand }) => subcommands.test(subcommand));
  };
  return (folder ? entriesOf(folder) : [])
    .map(({ name }) => name)
    .filter(
      (name) => /^[a-z]+(?:-[a-z]+)+$/.test(name) && isRun(name) && !LFS_HOOK.test(smallText(join(folder ?? '', name))),
    );
}

function programSettings({ top }: Guarded, env: Record<string, string>): string[] {
  const isProjects = (value: string): boolean =>
    value.includes(top) || value.split(/[\s!"']+/).some((word) => word && statsOf(join(top, word))?.isFile());
  return gitSettingsOf(top, env)
    .filter(({ name, value }) => RUNS_ON_FILES.test(name) || (NAMES_PROGRAM.test(name) && isProjects(value)))
    .map(({ name }) => name);
}

/** Git looks into a repository that is inside another with that one's own settings. A submodule's are guarded. */
async function nestedRepositories(
  { top, gitEntries }: Guarded,
  env: Record<string, string>,
  isForced: boolean,
): Promise<string[]> {
  const list = ['ls-files', '-z', '--stage', '--others', ...(isForced ? [] : ['--exclude-standard'])];
  const options = { cwd: top, env: { ...withoutGitPointers(env), PATH: pathOutside(top, env.PATH) } };
  const lines = splitAtNul(await runGit(['git', '-c', 'core.fsmonitor=false', ...list], options));
  const isSubmodule = (entry: string): boolean =>
    gitEntries.includes(entry) && /^gitdir: .*\/modules\//.test(smallText(entry));
  return lines
    .filter((line) => line.endsWith('/') || line.startsWith('160000 '))
    .map((line) => join(top, line.replace(/^160000 [^\t]*\t/, ''), '.git'))
    .filter((entry) => statsOf(entry) && !isSubmodule(entry))
    .map(dirname);
}

/** The warnings for its question. Undefined if it can stay in the sandbox, or has to. */
export async function warningsOutside(
  context: WorkContext,
  analysis: Analysis,
  paths: PathContext,
): Promise<string[] | undefined> {
  const calls = gitWritesOf(analysis);
  const guarded = calls && (await projectSandbox(context.session)).guarded();
  if (!calls || !guarded) return undefined;
  const { top, gitEntries } = guarded;
  const repositories = calls.map(({ cds }) => {
    const [folder] = existing([pathOf(literal('.'), cds, paths, { isExact: true })]);
    // Git would also take a folder with a HEAD in it for a repository.
    const folders = folder ? foldersUpToRepository(folder) : [];
    return folders.some((each) => statsOf(join(each, 'HEAD'))) ? '' : (folders.at(-1) ?? '');
  });
  // Any other is one that a command made, and can write to.
  if (!repositories.every((folder) => gitEntries.includes(join(folder, '.git')) && statsOf(join(folder, '.git'))))
    return undefined;

  const { env } = context.session.invocation;
  const remotes = calls
    .filter(({ subcommand }) => /^(?:push|pull|fetch|remote|submodule)$/.test(subcommand))
    .flatMap(({ operands, cds }) => existing(operands.map((word) => pathOf(word, cds, paths))))
    .filter((folder) => isWithin(top, folder) && ['HEAD', '.git'].some((name) => statsOf(join(folder, name))));
  const isForced = analysis.parts.some(({ words }) => words.some(({ text }) => /^-(?:[a-zA-Z]*f|-f)/.test(text)));
  const nested = repositories.includes(top) ? await nestedRepositories(guarded, env, isForced) : [];
  const others = [...new Set([...repositories, ...remotes, ...nested])].filter((folder) => folder !== top);
  const listed = (what: string, names: string[]): string | false =>
    names.length > 0 && `${what} (${oneLine(names.join(', '), 120)})`;
  const ways = [
    listed('your hooks', hooksRunBy(calls, guarded)),
    listed("programs in git's settings", programSettings(guarded, env)),
    listed(
      'other repositories',
      others.map((folder) => relative(top, folder)),
    ),
    calls.some(({ runsProgram }) => runsProgram) && 'the program in its arguments',
  ].filter((way) => way !== false);
  const isOnlyClean = calls.every(({ writes, subcommand }) => !writes || subcommand === 'clean');
  return [
    isOnlyClean ? OUTSIDE : `${OUTSIDE}, since it must write to the git directory`,
    ...(ways.length ? [`can run the agent's files there, through ${ways.join(', ')}`] : []),
  ];
}
