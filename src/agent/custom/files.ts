// Finding and reading the Markdown files that people keep for agents: rules, skills, commands and agent files.
import { readFileSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { configFolder, foldersUpToRepository } from '../../config/paths.ts';
import { codeOf, messageOf } from '../../text/errors.ts';
import { formatBytes } from '../../text/format.ts';
import { isWithin } from '../../files/paths.ts';

/** Small, since the whole file goes into every request. */
const MOST_BYTES = 64_000;
const MOST_DEPTH = 3;

export function readInstructions(path: string, mostBytes = MOST_BYTES): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('It is not a file.');
  if (stats.size > mostBytes) throw new Error(`It is over ${formatBytes(mostBytes)}: shorten it.`);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  if (text.includes('\0')) throw new Error('It is not UTF-8: save it as that.');
  return text.replace(/\r\n?/g, '\n');
}

/** What is wrong with such a file, as a sentence to follow its name. */
export function describeReadError(error: unknown): string {
  const code = codeOf(error);
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'It is not UTF-8: save it as that.';
  return code ? `It can't be read (${code}).` : messageOf(error);
}

export function repositoryOf(cwd: string): string {
  return realpathSync.native(foldersUpToRepository(cwd).at(-1) ?? cwd);
}

/**
 * Where a file really is. It goes to the model unasked, so a cloned project must not be able to link it to anything
 * private. The user's own files have no `repository`, and may link anywhere.
 */
export function followLinks(path: string, repository?: string): string {
  const target = realpathSync.native(path);
  if (repository !== undefined && !(isWithin(repository, target) && /\.md$/i.test(target)))
    throw new Error('It links to something other than a Markdown file in the repository.');
  return target;
}

/** A folder such as `.claude/commands`. */
export interface SourceFolder {
  path: string;
  source: 'user' | 'project';
  /** For `followLinks`. */
  repository?: string;
  /** It is Wilk's own, and not another agent's. */
  isOwn: boolean;
}

/** Each `<owner>/<kind>` folder, the one that counts least first: the user's, then from the repository's root down. */
export function sourceFolders(cwd: string, kind: string, others: string[]): SourceFolder[] {
  const foldersIn = (base: string): string[] => [...others, '.wilk'].map((owner) => join(base, owner, kind));
  const configured = join(configFolder(), kind);
  const isOwn = (path: string): boolean => path === configured || path.endsWith(join('/.wilk', kind));
  const users = [...foldersIn(homedir()), configured];
  const projects = foldersUpToRepository(cwd).reverse().flatMap(foldersIn);
  const repository = repositoryOf(cwd);
  return [
    ...users.map((path): SourceFolder => ({ path, source: 'user', isOwn: isOwn(path) })),
    ...projects
      .filter((path) => !users.includes(path))
      .map((path): SourceFolder => ({ path, source: 'project', repository, isOwn: isOwn(path) })),
  ];
}

/** In order, without hidden ones. Empty for whatever is no folder. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort();
  } catch {
    return [];
  }
}

/** The Markdown files in and below a folder, as relative paths. A README only describes its neighbours. */
export function markdownFilesIn(folder: string, depth = MOST_DEPTH): string[] {
  return namesIn(folder).flatMap((name) => {
    if (/\.md$/i.test(name)) return /^readme\.md$/i.test(name) ? [] : [name];
    if (!depth || name === 'node_modules') return [];
    return markdownFilesIn(join(folder, name), depth - 1).map((file) => join(name, file));
  });
}
