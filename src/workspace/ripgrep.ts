import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

// Git's ignore rules hold outside a repository too. Links are never followed.
const WALK = ['--no-config', '--no-messages', '--hidden', '--no-require-git', '--null'];
const NOT_GIT = '--glob=!.git';
const MAX_FILES = 200_000;

interface Run {
  cwd: string;
  flags: string[];
  /** A file or folder, from `cwd`. */
  target?: string;
  separator: string;
  signal?: AbortSignal;
}

/** Of a bad pattern, ripgrep writes a dozen lines about its two engines. */
function errorMessage(stderr: string): string {
  const cause = /^error: (.*)/m.exec(stderr)?.[1];
  if (!cause) return stderr.replace(/^rg: /, '').trim();
  return `The pattern is not a valid regex: ${cause}. To find ( [ { or the like as text, put a backslash before it.`;
}

/** What ripgrep prints, a record at a time. Leaving the loop ends the program. */
export async function* ripgrep({ cwd, flags, target = '.', separator, signal }: Run): AsyncGenerator<string> {
  const { rgPath } = await import('@vscode/ripgrep');
  const child = spawn(rgPath, [...WALK, ...flags, NOT_GIT, '--', target], {
    cwd,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = Promise.all([text(child.stderr), once(child, 'close')]);
  ended.catch(() => {});
  try {
    let rest = '';
    for await (const chunk of child.stdout.setEncoding('utf8') as AsyncIterable<string>) {
      const records = (rest + chunk).split(separator);
      rest = records.pop() ?? '';
      for (const record of records) yield record.replace(/^\.\//, '');
    }
    const [stderr] = await ended;
    if (stderr && child.exitCode === 2) throw new Error(errorMessage(stderr));
  } finally {
    child.kill();
  }
}

/** The files in a folder, less what git ignores: relative, sorted, and with secrets among them. */
export async function listProjectFiles(cwd: string, signal?: AbortSignal): Promise<string[]> {
  const paths: string[] = [];
  for await (const path of ripgrep({ cwd, flags: ['--files'], separator: '\0', signal }))
    if (paths.push(path) === MAX_FILES) break;
  return paths.sort();
}
