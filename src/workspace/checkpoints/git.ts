import { codeOf } from '../../text/errors.ts';
import { pathOutside, runGit } from '../../git/run.ts';

export interface GitRun {
  input?: string;
  signal?: AbortSignal;
  /** Exit code 1 means that some files couldn't be read, and the rest were dealt with. */
  mayBePartial?: boolean;
}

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

export async function git(cwd: string, args: string[], { input, signal, mayBePartial }: GitRun = {}): Promise<Buffer> {
  try {
    const { output, complaint, code } = await runGit([...SETTINGS, ...args], input, {
      cwd,
      env: environment(cwd),
      signal,
    });
    if (code === 0 || (code === 1 && mayBePartial)) return output;
    throw new Error(`git failed (${complaint.trim().split('\n').at(-1)})`);
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? new Error('git is not installed') : error;
  }
}
