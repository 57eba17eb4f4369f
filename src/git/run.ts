import { spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { isAbsolute } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { holdsHome, isWithin } from '../files/paths.ts';

interface GitExit {
  output: Buffer;
  complaint: string;
  code: number | null;
}

/** Rejects only if git can't start or is aborted. Not execa, whose cost adds up: a step runs git some twenty times. */
export async function runGit(
  args: string[],
  input: string | Buffer | undefined,
  options: SpawnOptionsWithoutStdio,
): Promise<GitExit> {
  const child = spawn('git', args, options);
  child.stdin.on('error', () => {}).end(input);
  const [output, complaint] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
  return { output, complaint, code: child.exitCode };
}

/** The fields of output that was asked for with `-z`. */
export function splitAtNul(output: Buffer | string): string[] {
  return output.toString().split('\0').filter(Boolean);
}

/** Git runs outside the sandbox, so it must not be found where a command can write, such as node_modules/.bin. */
export function pathOutside(project: string): string | undefined {
  const isSafe = (folder: string): boolean => isAbsolute(folder) && !isWithin(project, folder);
  return holdsHome(project) ? process.env.PATH : process.env.PATH?.split(':').filter(isSafe).join(':') || undefined;
}
