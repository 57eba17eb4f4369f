import { spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';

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
