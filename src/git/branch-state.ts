// How Wilk's branches stand with the branches that they started from. It only reads, and runs git a few times for each
// base, however many branches there are.
import type { Merge } from '../protocol/branch-facts.ts';
import { logOf, WITH_CHANGES, type Commit } from './log.ts';
import { areApart, isSameEntry, type Change } from './objects.ts';
import { hasOtherChange } from './proved-files.ts';
import type { Repository } from './repository.ts';
import { stepsIn, type StepCommit } from './trailers.ts';
import { tryMerges } from './trial-merge.ts';

/** As a session's `record.onBranch` and its summary have them. */
export interface BranchQuery {
  name: string;
  /** The branch that it started from. Where that is unknown or gone, the one that is checked out stands in. */
  base?: string;
  /** Its last commit that Wilk knows of, by which it is judged once it has been deleted. */
  tip?: string;
}

export interface BranchState {
  name: string;
  /** Undefined for a detached `HEAD`. */
  base?: string;
  baseCommit: string;
  exists: boolean;
  tip?: string;
  /** Undefined if nothing has been committed to it, or if it was deleted unmerged. */
  merge?: Merge;
  /** The paths in conflict. */
  conflicts: string[];
  /** Those that its base lacks and has no copy of, oldest first. After a plain merge there are none. */
  commits: Commit[];
  /** The steps among those that nobody has reverted. A step that was changed has several. */
  steps: StepCommit[];
  /** The newest commit of its base that it has, unless it has no commit of its own. */
  fork?: string;
}

/** How many of the commits that may be a branch's squash are tried. */
const SQUASHES_TRIED = 5;

/** The commits of `known` that lead to `tip`, in their order there. */
function leadingTo(tip: string, known: ReadonlyMap<string, Commit & { place: number }>): Commit[] {
  const ids = new Set([tip]);
  for (const id of ids) for (const parent of known.get(id)?.parents ?? []) ids.add(parent);
  return [...ids].flatMap((id) => known.get(id) ?? []).sort((a, b) => a.place - b.place);
}

const byId = (commits: readonly Commit[]): Map<string, Commit & { place: number }> =>
  new Map(commits.map((commit, place) => [commit.commit, { ...commit, place }]));

/** What a line of commits changes in all. */
function netChanges(commits: readonly Commit[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of commits.flatMap(({ changes }) => changes))
    net.set(change.path, { ...change, before: (net.get(change.path) ?? change).before });
  return [...net.values()].filter(({ before, after }) => !isSameEntry(before, after));
}

/**
 * A rebased copy has the same message and author's date. So has the version from before an amendment, so the copy must
 * not be older, and must have what was amended into a step.
 */
function isCopyOf(own: Commit, other: Commit): boolean {
  const isAlike = own.author.date === other.author.date && own.message === other.message;
  return isAlike && other.committedAt >= own.committedAt && (!hasOtherChange(own) || hasOtherChange(other));
}

/** The commits of the base that may be the squash of these changes, since they touch all the same files. */
function possibleSquashes(own: readonly Change[], since: readonly Commit[]): Commit[] {
  return since.filter(({ changes }) => {
    if (!own.length || changes.length < own.length) return false;
    const paths = new Set(changes.map(({ path }) => path));
    return own.every(({ path }) => paths.has(path));
  });
}

/** What can be told without merging. Otherwise the commits of the base to merge it with, its tip first. */
function judge({ commits, tip = '' }: BranchState, since: readonly Commit[]): Merge | Commit[] {
  const own = netChanges(commits);
  const squashes = possibleSquashes(own, since);
  const isSquash = ({ changes }: Commit): boolean => {
    const after = new Map(changes.map((change) => [change.path, change.after]));
    return own.every((change) => isSameEntry(change.after, after.get(change.path)));
  };
  const isLinear = commits.every(({ parents }) => parents.length === 1);
  const isRebased = commits.every((commit) => since.some((other) => isCopyOf(commit, other)));
  // "git merge --squash" lists the commits in its message, which tells even where conflicts were resolved.
  const isListed = since.some(({ message }) => message.includes(`\ncommit ${tip}\n`));
  if (isRebased || isListed || (isLinear && squashes.some(isSquash))) return 'merged';
  const theirs = since.flatMap(({ changes }) => changes);
  if (!since.length || (isLinear && areApart(own, theirs))) return 'ready';
  return [...since.slice(-1), ...squashes.slice(0, SQUASHES_TRIED)];
}

/** Leaves out its first commits where the base has copies of them, as after `git pull --rebase` there. */
function dropCopied(state: BranchState, since: readonly Commit[]): void {
  const isOwn = (commit: Commit): boolean =>
    commit.parents.length > 1 || !since.some((other) => isCopyOf(commit, other));
  const first = state.commits.findIndex(isOwn);
  if (first <= 0 || state.merge === 'merged') return;
  const commits = state.commits.slice(first);
  Object.assign(state, { commits, steps: stepsIn(commits), fork: state.commits[first - 1]?.commit });
}

/** Fills in the states of branches that have one base. */
async function compare(repository: Repository, base: string, states: readonly BranchState[]): Promise<void> {
  const flags = ['--ignore-missing', ...WITH_CHANGES];
  const own = byId(await logOf(repository, [...states.flatMap(({ tip }) => tip ?? []), `^${base}`], flags));
  for (const state of states) {
    const commits = leadingTo(state.tip ?? '', own);
    const fork = commits.flatMap(({ parents }) => parents).findLast((parent) => !own.has(parent));
    Object.assign(state, { commits, steps: stepsIn(commits), fork });
  }
  const ahead = states.filter(({ commits }) => commits.length);
  const forks = [...new Set(ahead.flatMap(({ fork }) => fork ?? []))];
  const oldest = forks.length > 1 ? await repository.git(['merge-base', '--octopus', ...forks], { mayBeNo: true }) : '';
  const moved = await logOf(repository, forks.length ? [base, `^${oldest || forks[0]}`] : [], WITH_CHANGES);
  const [known, sinceFork] = [byId(moved), new Map<string, Commit[]>()];
  for (const fork of forks) {
    const before = new Set(leadingTo(fork, known).map(({ commit }) => commit));
    sinceFork.set(
      fork,
      moved.filter(({ commit }) => !before.has(commit)),
    );
  }

  const trials = ahead.flatMap((state) => {
    // With no fork, it shares no history with its base.
    const judged = state.fork ? judge(state, sinceFork.get(state.fork) ?? []) : 'conflicts';
    if (typeof judged !== 'string') return judged.map((into) => ({ state, into }));
    state.merge = judged;
    return [];
  });
  const results = await tryMerges(
    repository,
    trials.map(({ state, into }) => [into.commit, state.tip ?? '']),
  );
  for (const [at, { state, into }] of trials.entries()) {
    const { tree, conflicts = [] } = results[at] ?? {};
    if (tree === into.tree && netChanges(state.commits).length)
      Object.assign(state, { merge: 'merged', conflicts: [] });
    else if (!state.merge) Object.assign(state, { merge: tree ? 'ready' : 'conflicts', conflicts });
  }
  for (const state of ahead) dropCopied(state, sinceFork.get(state.fork ?? '') ?? []);
}

/** In the order of `queries`. */
export async function branchStates(repository: Repository, queries: readonly BranchQuery[]): Promise<BranchState[]> {
  const format = '--format=%(refname:lstrip=2) %(objectname) %(HEAD)';
  const rows = (await repository.git(['for-each-ref', format, 'refs/heads'])).split('\n').map((row) => row.split(' '));
  const tips = new Map(rows.map(([name = '', commit = '']) => [name, commit]));
  const [current] = rows.find(([, , mark]) => mark === '*') ?? [];
  const deleted = queries.flatMap(({ name, tip }) => (tip && !tips.has(name) ? tip : []));
  const [head = '', stored] = await Promise.all([
    current ? tips.get(current) : repository.resolve('HEAD'),
    logOf(repository, deleted, ['--no-walk', '--ignore-missing']).then(byId),
  ]);
  const states = queries.map(({ name, base: recorded, tip }): BranchState => {
    const base = recorded !== undefined && tips.has(recorded) ? recorded : current === name ? undefined : current;
    return {
      name,
      base,
      baseCommit: tips.get(base ?? '') ?? head,
      exists: tips.has(name),
      tip: tips.get(name) ?? stored.get(tip ?? '')?.commit,
      conflicts: [],
      commits: [],
      steps: [],
    };
  });
  const bases = [...new Set(states.map(({ baseCommit }) => baseCommit))];
  const on = (base: string): BranchState[] => states.filter(({ baseCommit, tip }) => baseCommit === base && tip);
  await Promise.all(bases.map(async (base) => on(base).length && compare(repository, base, on(base))));
  // One with no commits of its own has been merged, or been reset. What became of its last known commit tells which.
  const emptied = queries.filter(({ tip }, at) => tip && states[at]?.tip && !states[at].commits.length);
  const moved = emptied.filter(({ name, tip }) => tips.has(name) && tips.get(name) !== tip);
  const asKnown = moved.length
    ? await branchStates(
        repository,
        moved.map((query) => ({ ...query, name: '' })),
      )
    : [];
  for (const [at, state] of states.entries()) {
    const query = queries[at] as BranchQuery;
    if (emptied.includes(query)) state.merge = moved.includes(query) ? asKnown[moved.indexOf(query)]?.merge : 'merged';
    if (!state.exists && state.merge !== 'merged') Object.assign(state, { merge: undefined, conflicts: [] });
  }
  return states;
}

export async function branchState(repository: Repository, query: BranchQuery): Promise<BranchState> {
  return (await branchStates(repository, [query]))[0] as BranchState;
}
