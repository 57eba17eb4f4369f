// Whether all that a command reads is in the project, and none of it a secret. Any doubt is a no, which only asks.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Analysis } from '../../policy/analysis.ts';
import { readsOf, type Reads, type Search } from '../../policy/reads.ts';
import type { Word } from '../../policy/word.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { Repository } from '../../git/repository.ts';
import { locate } from '../../workspace/location.ts';
import { holdsHome } from '../../files/paths.ts';
import { ripgrep } from '../../workspace/ripgrep.ts';
import { isSecret } from '../../files/sensitive.ts';

/** After a link, `..` leads elsewhere than it seems to. */
const UNSURE_PATH = /^~|^-$|(?:^|\/)\.\.(?:\/|$)/;
/** A pattern whose only wildcards are stars in its last part, and which can't match a hidden file. */
const SIMPLE_PATTERN = /^(?:[\w.-]*\/)*[\w*][\w.*-]*$/;
const MOST_CDS = 3;

class Doubt extends Error {}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The existing files that a word names from `folder`. */
function pathsOf({ kind, text }: Word, folder: string): string[] {
  if (kind === 'unknown' || UNSURE_PATH.test(text)) throw new Doubt();
  const path = resolve(folder, text);
  if (kind === 'literal') return existsSync(path) ? [path] : [];
  if (!SIMPLE_PATTERN.test(text)) throw new Doubt();
  const pattern = new RegExp(`^(?!\\.)${basename(path).replaceAll('.', '\\.').replace(/\*+/g, '.*')}$`, 's');
  const names = readdirSync(dirname(path)).filter((name) => pattern.test(name));
  // Such a name would be taken for an option.
  if (names.some((name) => name.startsWith('-'))) throw new Doubt();
  return names.map((name) => join(dirname(path), name));
}

/** Every folder that a part may run in, since a `cd` can fail or be skipped. */
function foldersOf({ cds }: Reads, root: string): string[] {
  if (cds.length > MOST_CDS) throw new Doubt();
  const folders = [root];
  for (const to of cds) {
    const reached = folders.flatMap((folder) => pathsOf(to, folder));
    if (!reached.length) throw new Doubt();
    folders.push(...reached);
  }
  return [...new Set(folders)];
}

async function holdsSecret(cwd: string, { skipsIgnored, globs }: Search, signal: AbortSignal): Promise<boolean> {
  const flags = ['--files', skipsIgnored ? '--no-hidden' : '--no-ignore', ...globs.map((glob) => `--glob=${glob}`)];
  for await (const path of ripgrep({ cwd, flags, separator: '\0', signal })) if (isSecret(join(cwd, path))) return true;
  return false;
}

async function searchMeetsSecret(search: Search, folder: string, signal: AbortSignal): Promise<boolean> {
  const searched = [...(search.mayLackPath ? [folder] : []), ...search.words.flatMap((word) => pathsOf(word, folder))];
  for (const each of new Set(searched.filter(isFolder))) if (await holdsSecret(each, search, signal)) return true;
  return false;
}

/** From a folder below the repository's root, git would also show files outside the project. */
async function tracksOnlyPlainFiles({ workspace, session }: WorkContext): Promise<boolean> {
  const repository = await Repository.around(workspace.root, session.invocation.env);
  if (repository.prefix || workspace.worktree) return false;
  return !(await repository.git(['ls-files', '-z', '--with-tree=HEAD'])).split('\0').some(isSecret);
}

async function staysInProject(context: WorkContext, reads: Reads): Promise<boolean> {
  const { root } = context.workspace;
  const folders = foldersOf(reads, root);
  for (const folder of folders) {
    const named = reads.words.flatMap((word) => pathsOf(word, folder)).map((path) => locate(root, path));
    if (named.some((file) => file.isOutside || file.isSecret)) return false;
    for (const search of reads.searches) if (await searchMeetsSecret(search, folder, context.signal)) return false;
  }
  return !reads.showsTracked || (folders.length === 1 && (await tracksOnlyPlainFiles(context)));
}

export async function onlyReadsProject(context: WorkContext, analysis: Analysis): Promise<boolean> {
  const { workspace, session } = context;
  const reads = readsOf(analysis);
  // These change what `cd`, a pattern or a search does.
  const isAltered = ['CDPATH', 'BASHOPTS', 'GLOBIGNORE', 'RIPGREP_CONFIG_PATH'].some(
    (name) => session.invocation.env[name],
  );
  if (!reads || isAltered || holdsHome(workspace.root)) return false;
  return staysInProject(context, reads).catch(() => false);
}
