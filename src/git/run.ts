import { spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { buffer, text } from 'node:stream/consumers';
import { codeOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';

export interface GitOptions extends Pick<SpawnOptionsWithoutStdio, 'cwd' | 'env' | 'signal' | 'detached'> {
  input?: string | Buffer;
  /** Exit code 1 is an answer, such as "no" or "with conflicts", and no fault. */
  mayBeNo?: boolean;
}

/** Git ran, and refused. */
export class GitError extends Error {}

/** Runs git with these arguments on one repository, and gives what it printed. */
export type Git = (args: string[], options?: GitOptions) => Promise<Buffer>;

/** No hook runs, since a worker may have written it. The rest keeps the user's tastes out of what Wilk reads and writes. */
export const GIT_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.quotePath=false',
  'submodule.recurse=false',
  'color.ui=false',
  'log.showSignature=false',
  'log.showRoot=true',
  'log.follow=false',
  'diff.relative=false',
  'grep.patternType=basic',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
  'notes.displayRef=',
  'status.showUntrackedFiles=normal',
  'gc.auto=0',
  'maintenance.auto=false',
];

/** The same as git's own arguments. */
export const SETTING_FLAGS = GIT_SETTINGS.flatMap((setting) => ['-c', setting]);

/**
 * Runs `argv`, which is git or leads to it, and throws git's own complaint if that fails. Not execa, whose cost adds
 * up: a step runs git some twenty times.
 */
export async function runGit(argv: string[], { input, mayBeNo, ...options }: GitOptions): Promise<Buffer> {
  const [program = '', ...args] = argv;
  const child = spawn(program, args, options);
  child.stdin.on('error', () => {}).end(input);
  const [output, complaint] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]).catch(
    (error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      const { cwd = '.' } = options;
      throw new Error(existsSync(cwd) ? 'git is not installed' : `The folder ${String(cwd)} is not there.`);
    },
  );
  if (child.exitCode === 0 || (child.exitCode === 1 && mayBeNo)) return output;
  // The files that a complaint is about follow it, indented.
  const complaints = complaint.match(/^(?:fatal|error):.*(?:\n\t.*)*/gm) ?? [complaint];
  throw new GitError(`git failed: ${oneLine(complaints.join(' '))}`);
}
