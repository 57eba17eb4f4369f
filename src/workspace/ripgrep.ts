import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { foldersUpToRepository } from '../config/paths.ts';
import { type Location } from './location.ts';
import { holdsHome } from '../files/paths.ts';

// Links are never followed.
const WALK = ['--no-config', '--no-messages', '--hidden', '--null'];
const NOT_GIT = '--glob=!.git';
const MAX_FILES = 200_000;
/** Only the ignore files in and below the folder, which then hold outside a repository too. */
const OWN_RULES = ['--no-ignore-parent', '--no-require-git'];
const NO_RULES = ['--no-ignore'];
/** What is left unignored in an ignored folder, so that git keeps the folder. */
const PLACEHOLDER = /(?:^|\/)(?:\.gitignore|\.gitkeep|\.keep|readme(?:\.\w+)?)$/i;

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

/** How to walk a folder. The walk may start above it, at `cwd`, for the sake of the ignore files there. */
export interface Walk {
  cwd: string;
  /** The folder's path from `cwd` with a slash after it, or empty. */
  prefix: string;
  flags: string[];
}

async function* filesIn({ cwd, prefix, flags }: Walk, signal?: AbortSignal): AsyncGenerator<string> {
  for await (const path of ripgrep({ cwd, flags: ['--files', ...flags], separator: '\0', signal }))
    if (path.startsWith(prefix)) yield path.slice(prefix.length);
}

/** The first of `walks` that finds more than placeholders. */
async function firstWithFiles(walks: Walk[], signal?: AbortSignal): Promise<Walk | undefined> {
  for (const walk of walks) for await (const path of filesIn(walk, signal)) if (!PLACEHOLDER.test(path)) return walk;
  return undefined;
}

/** As in git, rules above a repository's root don't count. Nor do those that would hide the whole project. */
async function projectWalk(cwd: string, signal?: AbortSignal): Promise<Walk> {
  const own = { cwd, prefix: '', flags: OWN_RULES };
  // A repository of dotfiles says nothing about the projects below it.
  const isInRepository = foldersUpToRepository(cwd).some(
    (above) => !holdsHome(above) && existsSync(join(above, '.git')),
  );
  return (isInRepository && (await firstWithFiles([{ ...own, flags: [] }], signal))) || own;
}

/** Whoever names an ignored folder wants what is in it, so the rules that hide it are dropped, outermost first. */
export async function walkOf(project: string, folder: Location, signal?: AbortSignal): Promise<Walk> {
  const whole = await projectWalk(folder.isOutside ? folder.real : project, signal);
  if (folder.path === '.') return whole;
  const usual = folder.isOutside ? whole : { ...whole, prefix: `${folder.path}/` };
  const own = { cwd: folder.real, prefix: '', flags: OWN_RULES };
  return (await firstWithFiles([usual, own], signal)) ?? { ...own, flags: NO_RULES };
}

/** The files that a walk finds: relative to its folder, sorted, and with secrets among them. */
export async function listFiles(walk: Walk, signal?: AbortSignal): Promise<string[]> {
  const paths: string[] = [];
  for await (const path of filesIn(walk, signal)) if (paths.push(path) === MAX_FILES) break;
  return paths.sort();
}

export async function listProjectFiles(project: string, signal?: AbortSignal): Promise<string[]> {
  return listFiles(await projectWalk(project, signal), signal);
}
