// What runs and proofs have left in the state folder, and how much of it nobody needs any more.
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stateFolder, statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { branchState } from '../../git/branch-state.ts';
import { Checkouts, canMount } from '../../git/checkouts/checkouts.ts';
import { Worktree } from '../../git/checkouts/worktree.ts';
import { Repository } from '../../git/repository.ts';
import { enginePid } from '../../journal/lock.ts';
import { folderNameFor, whileUnused } from '../../journal/work-lock.ts';
import type { SessionSummary } from '../../session/summary.ts';
import { messageOf } from '../../text/errors.ts';

export interface Leftover {
  folder: string;
  /** What it is, for the user. */
  about: string;
  /** Frees it, or gives the reason why it stays. */
  free(): Promise<string | undefined>;
}

interface Owner {
  repository: Repository;
  /** Absent if no branch or session has the folder's name. */
  name?: string;
  session?: SessionSummary;
}

const environment = process.env as Record<string, string>;
const IN_USE = 'a session is using it';

const foldersIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** Those whose set-up had finished. No other can hold work. */
const worktreeFoldersIn = (folder: string): string[] =>
  foldersIn(folder).filter((each) => /^\d+$/.test(basename(each)) && existsSync(join(each, 'worktree.json')));

/** Why a worktree has to stay: it has files that are neither its base's nor the branch's. */
async function workIn(worktree: Worktree, tip?: string): Promise<string | undefined> {
  const { record, checkouts, base, top } = worktree;
  if (!record.isReady) return undefined;
  const reason = `${top} has work${record.owner ? ` of step ${record.owner}` : ''} that no commit holds`;
  if (record.stashed) return reason;
  if (!worktree.exists) return undefined;
  const { tree, unheld } = await worktree.capture();
  const held = await Promise.all([base, tip ?? base].map((commit) => checkouts.store.treeOf(commit)));
  return unheld.length || !held.includes(tree) ? reason : undefined;
}

async function freeBranchFolder(folder: string, repository?: Repository, tip?: string): Promise<string | undefined> {
  const left = worktreeFoldersIn(folder);
  if (left.length && !repository) return 'its repository has moved or gone, so its worktrees may have the only copy';
  if (left.length && repository) {
    const settings = (): { env: typeof environment; hosts: string[] } => ({ env: environment, hosts: [] });
    const checkouts = await Checkouts.open(repository, { folder, isConfined: canMount(environment), settings });
    const reasons: string[] = [];
    for (const each of left) {
      const worktree = Worktree.find(checkouts, each, Number(basename(each)));
      const reason = worktree ? await workIn(worktree, tip).catch(messageOf) : `${each} can't be read`;
      if (reason) reasons.push(reason);
      await (reason ? worktree?.close() : worktree?.remove());
    }
    await checkouts.close();
    if (reasons.length) return reasons.join('; ');
  }
  await removeAll(folder);
  return undefined;
}

/** By the name of each branch's folder. A session still names a branch that has been deleted. */
async function ownersAmong(sessions: readonly SessionSummary[]): Promise<Map<string, Owner>> {
  const repositories = new Map<string, Repository | undefined>();
  const owners = new Map<string, Owner>();
  for (const session of sessions.toReversed()) {
    const { cwd, branch: name } = session;
    if (!name || !existsSync(cwd)) continue;
    if (!repositories.has(cwd)) repositories.set(cwd, await Repository.around(cwd, environment).catch(() => undefined));
    const repository = repositories.get(cwd);
    if (repository) owners.set(folderNameFor(`${repository.gitFolder}\n${name}`), { repository, name, session });
  }
  return owners;
}

/** For a folder whose sessions have been deleted. It links to its repository's objects. */
async function ownerByLink(folder: string): Promise<Owner | undefined> {
  const link = join(folder, 'origin/objects');
  const top = statsOf(link)?.isSymbolicLink() && existsSync(link) && dirname(dirname(readlinkSync(link)));
  const repository = top && (await Repository.around(top, environment).catch(() => undefined));
  if (!repository) return undefined;
  const names = (await repository.git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  return {
    repository,
    name: names.find((name) => folderNameFor(`${repository.gitFolder}\n${name}`) === basename(folder)),
  };
}

async function ofBranch(folder: string, known?: Owner): Promise<Leftover | undefined> {
  const { repository, name, session } = known ?? (await ownerByLink(folder)) ?? {};
  const state =
    repository && name ? await branchState(repository, { name, base: session?.base, tip: session?.tip }) : undefined;
  // With no commit of its own and no session, it has been merged or never had work.
  const isMerged = state?.merge === 'merged' || (state?.exists && !session && !state.commits.length);
  if (state?.exists && !isMerged) return undefined;
  return {
    folder,
    about: `${name ?? 'A branch'}${repository ? ` in ${repository.top}` : ''}, which is ${isMerged ? 'merged' : 'gone'}`,
    free: () => whileUnused(basename(folder), () => freeBranchFolder(folder, repository, state?.tip), IN_USE),
  };
}

/** A second proof at the same time names its folder for its session. */
function ofProof(folder: string): Leftover {
  const remove = async (): Promise<string | undefined> =>
    (await enginePid(basename(folder))) ? IN_USE : removeAll(folder).then(() => undefined);
  return { folder, about: 'A cache of "wilk prove"', free: () => whileUnused(basename(folder), remove, IN_USE) };
}

/** Those of branches that are merged or gone, and the caches of proofs. `sessions` are newest first. */
export async function findLeftovers(sessions: readonly SessionSummary[]): Promise<Leftover[]> {
  const folders = foldersIn(join(stateFolder(), 'branches'));
  const owners = await ownersAmong(folders.length ? sessions : []);
  const leftovers = foldersIn(join(stateFolder(), 'proofs')).map(ofProof);
  for (const folder of folders) {
    const leftover = await ofBranch(folder, owners.get(basename(folder)));
    if (leftover) leftovers.push(leftover);
  }
  return leftovers;
}
