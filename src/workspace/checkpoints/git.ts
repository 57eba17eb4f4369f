import { runGit, type GitOptions } from '../../git/run.ts';
import { pathOutside } from '../../files/paths.ts';

/** None of the user's configuration applies: it could convert files, run programs or point at their repository. */
function environment(project: string): NodeJS.ProcessEnv {
  const { HOME, XDG_CONFIG_HOME } = process.env;
  return {
    PATH: pathOutside(project),
    HOME,
    XDG_CONFIG_HOME,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_DEFAULT_HASH: 'sha1',
  };
}

/** `protectNTFS` would leave out files with names such as `git~1`. */
const SETTINGS = ['-c', 'core.fsmonitor=false', '-c', 'core.protectNTFS=false'];

export function git(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  return runGit(['git', ...SETTINGS, ...args], { ...options, cwd, env: environment(cwd) });
}
