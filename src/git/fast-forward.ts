// The one place where Wilk moves a branch of the user's, and writes their checkout with git.
import { readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { statsOf } from '../files/paths.ts';
import { listOf } from '../text/format.ts';
import { isFile, isSameEntry, parseChanges, type Change } from './objects.ts';
import { Repository } from './repository.ts';
import { splitAtNul } from '../text/fields.ts';

const FILTER = /^filter\.(?!lfs\.)(.+)\.(clean|smudge|process|required)$/;
const PATHS_NAMED = 5;

/** Settings by which git starts none of the user's filters, nor a hook that their settings name. A worker may have written either. */
async function withoutPrograms(checkout: Repository): Promise<string[]> {
  return (await checkout.config()).flatMap(([name]) => {
    const hook = /^hook\.(.+)\.command$/.exec(name)?.[1];
    return hook ? ['-c', `hook.${hook}.enabled=false`] : FILTER.test(name) ? ['-c', `${name}=`] : [];
  });
}

async function checkoutOf(repository: Repository, branch: string): Promise<Repository | undefined> {
  const { checkedOutIn } = (await repository.branch(branch)) ?? {};
  // The folder of a linked worktree may have been deleted.
  if (!checkedOutIn || !statsOf(checkedOutIn)) return undefined;
  return checkedOutIn === repository.top ? repository : Repository.around(checkedOutIn, repository.env);
}

/** What stands where a new file is to go, ignored or not: a file at its path or at a folder's, or the files of a folder. */
function occupantsOf(top: string, path: string): string[] {
  const parents = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  const file = [...parents, path].find((each) => statsOf(join(top, each))?.isDirectory() === false);
  if (file !== undefined || !statsOf(join(top, path))) return file === undefined ? [] : [file];
  return readdirSync(join(top, path), { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? [] : relative(top, join(entry.parentPath, entry.name)),
  );
}

/** Of the user's own files at the paths that change: those that would be lost, and those that are as they will be. */
async function ownFilesAt(
  checkout: Repository,
  changes: readonly Change[],
): Promise<{ lost: string[]; same: string[] }> {
  const { top } = checkout;
  const [uncommitted, staged] = await Promise.all([
    checkout.uncommitted().then((paths) => new Set(paths)),
    checkout.run(['diff-index', '--cached', '-z', '--no-renames', 'HEAD']).then(parseChanges),
  ]);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const occupants = changes.flatMap(({ path, before }) => (before ? [] : occupantsOf(top, path)));
  // The changes may be counted from an older commit, which lacked files that are committed by now.
  const committed = occupants.length ? await checkout.objects.list('HEAD') : undefined;
  const own = new Set([
    ...[...byPath.keys()].filter((path) => uncommitted.has(path)),
    ...occupants.filter((path) => uncommitted.has(path) || !committed?.has(path)),
  ]);
  const files = [...own].filter(
    (path) => isFile(byPath.get(path)?.after) && statsOf(join(top, path))?.isFile() && !path.includes('\n'),
  );
  const hashing = [...(await withoutPrograms(checkout)), 'hash-object', '--stdin-paths'];
  const ids = files.length ? (await checkout.git(hashing, { input: files.join('\n') })).split('\n') : [];
  const same = [
    ...files.filter((path, at) => byPath.get(path)?.after?.id === ids[at]),
    ...[...own].filter((path) => byPath.get(path)?.after === null && !statsOf(join(top, path))),
  ];
  for (const path of same) own.delete(path);
  for (const { path, after } of staged)
    if (byPath.has(path) && !isSameEntry(after, byPath.get(path)?.after)) own.add(path);
  return { lost: [...own], same };
}

const inTheWay = (paths: readonly string[]): string | undefined =>
  paths.length
    ? `Files of yours that no commit holds are in the way: ${listOf(paths, PATHS_NAMED)}. Commit them, or move them aside.`
    : undefined;

/** Why these changes can't be made to the branch's checkout, if it has one. */
export async function obstacleTo(
  repository: Repository,
  branch: string,
  changes: readonly Change[],
): Promise<string | undefined> {
  const checkout = await checkoutOf(repository, branch);
  return checkout && inTheWay((await ownFilesAt(checkout, changes)).lost);
}

/** The files of a commit that only a filter of the user's can write as they should be. */
async function filteredAmong(checkout: Repository, commit: string, changes: readonly Change[]): Promise<string[]> {
  const filters = (await checkout.config()).flatMap(([name, command]) => {
    const [, filter, kind] = FILTER.exec(name) ?? [];
    return (kind === 'smudge' || kind === 'process') && !['', 'cat'].includes(command) ? [filter] : [];
  });
  if (!filters.length) return [];
  const index = join(await mkdtemp(join(tmpdir(), 'wilk-index-')), 'index');
  try {
    const env = { GIT_INDEX_FILE: index };
    const input = changes.flatMap(({ path, after }) => (isFile(after) ? `${path}\0` : [])).join('');
    await checkout.run([...(await withoutPrograms(checkout)), 'read-tree', commit], { env });
    const fields = splitAtNul(
      await checkout.run(['check-attr', '--cached', '-z', '--stdin', 'filter'], { env, input }),
    );
    return fields.filter((_, at) => at % 3 === 0 && filters.includes(fields[at + 2]));
  } finally {
    await rm(dirname(index), { recursive: true, force: true });
  }
}

/**
 * Moves `branch` from one commit to a later one, with its checkout if it has one. Gives the reason if it can't, and then
 * no branch or file has changed. After an attempt that was cut short, it finishes the job.
 */
export async function fastForward(
  repository: Repository,
  branch: string,
  from: string,
  to: string,
): Promise<string | undefined> {
  const checkout = await checkoutOf(repository, branch);
  const git = checkout ?? repository;
  const settings = await withoutPrograms(git);
  if ((await repository.branch(branch))?.tip !== from) return `${branch} has moved meanwhile.`;
  // In a session of its own, git finishes even if Wilk is killed.
  const attempt = (args: string[], input?: string): Promise<string | undefined> =>
    git.run([...settings, ...args], { input, detached: true }).then(
      () => undefined,
      (error: Error) => error.message,
    );
  // Unlike "update-ref", this refuses a branch that is being rebased.
  const fetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-prune'];
  if (!checkout) return attempt(['-c', 'protocol.file.allow=always', ...fetch, '.', `${to}:refs/heads/${branch}`]);

  const changes = await repository.objects.diff(from, to);
  const [{ lost, same }, filtered] = await Promise.all([
    ownFilesAt(checkout, changes),
    filteredAmong(checkout, to, changes),
  ]);
  if (lost.length) return inTheWay(lost);
  if (filtered.length)
    return `A git filter of yours writes ${listOf(filtered, PATHS_NAMED)}, and Wilk runs none on a worker's files outside the sandbox. When you have looked at them: git merge --ff-only ${to.slice(0, 12)}`;
  const sparse = (await checkout.setting('core.sparsecheckout')) ?? 'false';
  const own = ['-c', `core.sparseCheckout=${sparse}`, '-c', `branch.${branch}.mergeoptions=`];
  const merge = ['merge', '--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];
  const staging = same.length
    ? await attempt(['update-index', '--add', '--remove', '-z', '--stdin'], same.join('\0'))
    : undefined;
  return staging ?? attempt([...own, ...merge, to]);
}
