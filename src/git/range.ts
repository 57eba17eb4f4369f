// Which commits a range that the user has typed stands for.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Repository } from './repository.ts';
import { splitAtNul } from '../text/fields.ts';

const USUAL_DEFAULTS = ['main', 'master', 'trunk'];
const SHALLOW = 'This clone is shallow: run "git fetch --unshallow", or in CI check out with fetch-depth 0.';

export interface Range {
  /** As the user would write it. */
  name: string;
  base: string;
  head: string;
  /** Whether the uncommitted files of the checkout are part of it. */
  hasUncommitted: boolean;
}

export interface RangeCommit {
  commit: string;
  /** What its work is measured from. */
  parent: string;
  subject: string;
}

const isShallow = ({ gitFolder }: Repository): boolean => existsSync(join(gitFolder, 'shallow'));

async function commitNamed(repository: Repository, name: string): Promise<string> {
  const commit = await repository.resolve(`${name || 'HEAD'}^{commit}`).catch(() => undefined);
  if (commit) return commit;
  const remedy = isShallow(repository) ? SHALLOW : 'Give a range such as main..HEAD, or fetch that branch first.';
  throw new UsageError(
    `This repository has no commit or branch "${oneLine(name, 80)}". ${remedy} A prompt that begins with "prove" needs quotes around it.`,
  );
}

async function forkPoint(repository: Repository, a: string, b: string): Promise<string | undefined> {
  return (await repository.git(['merge-base', a, b], { mayBeNo: true })) || undefined;
}

/** The default branch, here and on the remotes. In CI, the one that a pull request is for comes first. */
async function defaultBranches(repository: Repository): Promise<string[]> {
  const { GITHUB_BASE_REF, CI_MERGE_REQUEST_TARGET_BRANCH_NAME, CI_DEFAULT_BRANCH } = repository.env;
  const listing = await repository.git(['for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes']);
  const rows = listing.split('\n').map((line) => line.split(' '));
  const branchOf = (ref = ''): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '');
  const ofRemotes = rows.map(([, target]) => target && branchOf(target));
  const names = [
    GITHUB_BASE_REF,
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME,
    CI_DEFAULT_BRANCH,
    ...ofRemotes,
    await repository.setting('init.defaultbranch'),
    ...USUAL_DEFAULTS,
  ];
  const refsOf = (name?: string): string[] => rows.flatMap(([ref = '']) => (name && branchOf(ref) === name ? ref : []));
  return names.map(refsOf).find((refs) => refs.length) ?? [];
}

/** Where `head` left the default branch. On that branch itself, it is what has not been pushed. */
async function sinceDefault(repository: Repository, head: string): Promise<Pick<Range, 'name' | 'base'>> {
  const all = await defaultBranches(repository);
  if (!all.length)
    throw new UsageError(
      `Wilk can't tell which branch is the default. ${isShallow(repository) ? SHALLOW : 'Give a range, such as "wilk prove develop..HEAD".'}`,
    );
  const own = await repository.git(['symbolic-ref', '--quiet', 'HEAD'], { mayBeNo: true });
  let newest: Pick<Range, 'name' | 'base'> | undefined;
  const isAtOwn = head === (await repository.resolve('HEAD'));
  for (const ref of all.filter((each) => all.length === 1 || each !== own || !isAtOwn)) {
    const base = await forkPoint(repository, ref, head);
    if (base && (!newest || (await forkPoint(repository, newest.base, base)) === newest.base))
      newest = { name: ref.replace(/^refs\/\w+\//, ''), base };
  }
  if (newest) return newest;
  throw new UsageError(
    `The work shares no commit with ${all[0]?.replace(/^refs\/\w+\//, '')}. ${isShallow(repository) ? SHALLOW : 'Give a range, such as HEAD~3..HEAD.'}`,
  );
}

/**
 * `a..b` is what `b` has added since it left `a`, and `b^!` is that commit alone. A lone name is all the work since it, or
 * if it is not behind `HEAD`, its own work. Throws a `UsageError` that says what to do.
 */
export async function resolveRange(repository: Repository, typed?: string): Promise<Range> {
  const here = await commitNamed(repository, 'HEAD');
  if (typed === undefined) {
    const { name, base } = await sinceDefault(repository, here);
    return { name: `The work since ${name}`, base, head: here, hasUncommitted: true };
  }
  const [from = '', to] = typed.endsWith('^!') ? [typed.slice(0, -1), typed.slice(0, -2)] : typed.split(/\.\.\.?/);
  const [start, head] = [await commitNamed(repository, from), await commitNamed(repository, to ?? 'HEAD')];
  const base = await forkPoint(repository, start, head);
  if (
    to === undefined &&
    base !== start &&
    !(await defaultBranches(repository)).some((ref) => ref.endsWith(`/${from}`))
  ) {
    const since = await sinceDefault(repository, start);
    return { name: `${since.name}..${from}`, base: since.base, head: start, hasUncommitted: false };
  }
  if (!base)
    throw new UsageError(
      `${from} and ${to || 'HEAD'} share no commit. ${isShallow(repository) ? SHALLOW : 'Give a range within one history.'}`,
    );
  return { name: to === undefined ? `The work since ${from}` : typed, base, head, hasUncommitted: to === undefined };
}

/** Oldest first. A merge is measured from its parent outside the range, if it has one, so that what it brings in from there is no work. */
export async function commitsIn(repository: Repository, { base, head }: Range): Promise<RangeCommit[]> {
  const log = await repository.git([
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--format=%H %P%n%s',
    `${base}..${head}`,
    '--',
  ]);
  const rows = splitAtNul(log).map((entry) => {
    const [ids = '', subject = ''] = entry.split('\n');
    const [commit = '', ...parents] = ids.split(' ').filter(Boolean);
    return { commit, parents, subject };
  });
  const inRange = new Set(rows.map(({ commit }) => commit));
  return rows.map(({ commit, parents, subject }) => {
    const parent = parents.find((each) => !inRange.has(each)) ?? parents[0];
    if (parent) return { commit, parent, subject };
    throw new UsageError(
      `The commit ${commit.slice(0, 7)} has no parent to be compared with. ${isShallow(repository) ? SHALLOW : 'Leave out --each, or start the range after it.'}`,
    );
  });
}
