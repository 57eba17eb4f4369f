// What a model would otherwise spend its first requests on finding out.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { foldersUpToRepository } from '../config/paths.ts';
import { replaceFile } from '../files/replace.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { plural } from '../text/format.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { git } from '../workspace/checkpoints/git.ts';
import { splitAtNul } from '../text/fields.ts';
import { likelyTestCommand } from '../workspace/project-checks.ts';

const GIT_MS = 2000;
const MOST_FOLDERS = 20;
const MOST_CHANGES = 5;
const NOT_SOURCE = /^(?:\..*|node_modules|__pycache__|venv)$/;

const stored = z.object({ date: z.string(), git: z.string(), folders: z.string(), tests: z.string() }).partial();
type Picture = z.infer<typeof stored>;

function firstOf(names: string[], most: number): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return (
    names
      .slice(0, most)
      .map((name) => oneLine(name, 60))
      .join(', ') + more
  );
}

async function gitState(root: string): Promise<string> {
  if (!foldersUpToRepository(root).some((folder) => existsSync(join(folder, '.git')))) return 'no repository';
  const signal = AbortSignal.timeout(GIT_MS);
  // A repository's own settings can name programs that `git status` would run on its files.
  const filters = await git(root, ['config', '-z', '--name-only', '--get-regexp', '^filter\\.'], {
    signal,
    mayBeNo: true,
  });
  if (filters.includes('=')) throw new Error("a filter can't be turned off");
  const withoutFilters = splitAtNul(filters).flatMap((key) => ['-c', `${key}=`]);
  const status = ['status', '--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules=all', '--', '.'];
  const [head = '', ...changes] = splitAtNul(
    await git(root, [...withoutFilters, '--no-optional-locks', ...status], { signal }),
  );
  const paths = changes.map((line) => line.slice(3));
  const state = paths.length
    ? `${plural(paths.length, 'uncommitted change')} (${firstOf(paths, MOST_CHANGES)})`
    : 'clean';
  return `${oneLine(head.slice(3).replace(/\.\.\..*/, ''), 80)}, ${state}`;
}

function topFolders(root: string): string {
  const folders = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return firstOf(
    folders.map(({ name }) => name).filter((name) => !NOT_SOURCE.test(name)),
    MOST_FOLDERS,
  );
}

/** A part that can't be found out is left out. */
async function take(root: string): Promise<Picture> {
  const [git, folders, tests] = await Promise.all(
    [gitState, topFolders, likelyTestCommand].map((look) =>
      Promise.resolve(root)
        .then(look)
        .catch(() => undefined),
    ),
  );
  // Not `toLocaleDateString`, whose tables would cost the engine several megabytes.
  const date = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return { date, git, folders, tests };
}

/** Kept beside the journal, since a prompt that differed after a resume would lose the server's whole cache. */
const pictureOf = perSession(async ({ folder, project, secrets }: Session): Promise<Picture> => {
  const file = join(folder, 'picture.json');
  const kept = existsSync(file) ? stored.safeParse(parseJson(readFileSync(file, 'utf8'))).data : undefined;
  if (kept) return kept;
  const json = secrets.encodeLine(await take(project.root));
  try {
    replaceFile(file, json, { mode: 0o600 });
  } catch {
    // It is then taken again after a resume.
  }
  return stored.parse(parseJson(json));
});

/** A paragraph of the system prompt, the same for the whole session. */
export async function projectPicture({ session, workspace }: WorkContext): Promise<string> {
  const { date, git, folders, tests } = await pictureOf(session);
  // The checkout's branch and changes are not those of a worktree.
  const facts = { Git: !workspace.worktree && git, Folders: folders, 'Likely test command': tests };
  const lines = Object.entries(facts).flatMap(([name, fact]) => (fact ? `${name}: ${fact}` : []));
  return [`When this session began, on ${date}:`, ...lines].join('\n');
}
