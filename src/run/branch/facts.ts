// What git says of a session's branch now. The user may have rebased, reverted or merged since the journal ended.
import { branchState, type BranchState } from '../../git/branch-state.ts';
import { logOf, type Commit } from '../../git/log.ts';
import { hasOtherChange, hasStaleProof } from '../../git/proved-files.ts';
import { refsStamp } from '../../git/refs-stamp.ts';
import { Repository } from '../../git/repository.ts';
import {
  keysOfSteps,
  newestByKey,
  revertsIn,
  stepIn,
  stepsIn,
  trailersIn,
  withoutReverted,
  type StepCommit,
} from '../../git/trailers.ts';
import { isInFolder, listSessions } from '../../journal/catalogue.ts';
import { isVerifiedBy } from '../../plan/checks.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Plan, Step } from '../../plan/model.ts';
import type { BranchFacts, StepCorrection } from '../../protocol/branch-facts.ts';
import type { SessionState } from '../../session/state.ts';
import { oneLine } from '../../text/sanitise.ts';

const SUBJECT_LENGTH = 72;

/** `madeAt` is in milliseconds, and a rebase keeps it. */
type Found = (StepCommit & { madeAt: number; isAmended: boolean }) | 'reverted';

/** Each step that these commits have or had, by its key. */
function stepsAmong(commits: readonly Commit[]): Map<string, Found> {
  const keys = commits.flatMap((commit) => stepIn(commit)?.key ?? []);
  const byId = new Map(commits.map((commit) => [commit.commit, commit]));
  const standing = stepsIn(commits).map((step) => {
    const commit = byId.get(step.commit) as Commit;
    const isAmended = commit.changes.length > 0 && hasOtherChange(commit);
    return { ...step, madeAt: 1000 * Number.parseInt(commit.author.date), isAmended };
  });
  return new Map<string, Found>([...keys.map((key) => [key, 'reverted'] as const), ...newestByKey(standing)]);
}

/** A branch that has none of the session's steps has been merged, reset, or begun again for another night. */
async function stateOf(repository: Repository, { record }: SessionState, keys: Set<string>): Promise<BranchState> {
  const query = { ...record.onBranch, name: record.branch ?? '' };
  const now = await branchState(repository, query);
  const isOwn = [...stepsAmong(now.commits).keys()].some((key) => keys.has(key));
  if (isOwn || !query.tip || !now.exists || now.tip === query.tip) return now;
  const before = await branchState(repository, { ...query, name: '' });
  return before.merge === 'merged' ? before : { ...now, merge: undefined, conflicts: [] };
}

/** The steps that the base has gained since the first of these commits was made. */
async function stepsOnBase(
  repository: Repository,
  base: string,
  commits: string[],
  orSince: number,
): Promise<Map<string, Found>> {
  const known = await logOf(repository, commits, ['--no-walk', '--ignore-missing']);
  const since = known.reduce((first, { committedAt }) => Math.min(first, committedAt), Math.floor(orSince / 1000));
  return stepsAmong(
    await logOf(repository, [base], [`--max-age=${since}`, '--grep=^Wilk-', '--grep=^This reverts commit ']),
  );
}

function correctionOf(
  step: Step,
  recorded: string | undefined,
  found: Found | undefined,
  isMerged: boolean,
): StepCorrection | undefined {
  const isDone = step.status === 'COMPLETED';
  if (typeof found !== 'object') {
    if (!isDone || !recorded) return undefined;
    // A squash leaves no trace of single steps.
    return found ? { is: 'reverted' } : isMerged ? undefined : { is: 'removed' };
  }
  const { commit, note, proof, testsChanged, doubts, isUnread, isAccepted } = found;
  if (isDone && found.isAmended && isVerifiedBy(step.proof)) return { is: 'landed', commit, note, facts: {} };
  // A step that a reply has reopened keeps its first commit, and is not done by that.
  const hasEnded = step.status === 'FAILED' || step.status === 'BLOCKED' || step.reason !== undefined;
  const isReopened = hasEnded ? found.madeAt < step.updatedAt : step.status === 'IN_PROGRESS' && recorded;
  if (isDone || isReopened)
    return commit === recorded && isAccepted === step.isAccepted ? undefined : { is: 'moved', commit, isAccepted };
  return { is: 'landed', commit, note, facts: { proof, testsChanged, doubts, isUnread, isAccepted } };
}

async function correctionsOf(
  repository: Repository,
  state: SessionState,
  plan: Plan,
  branch: BranchState,
): Promise<BranchFacts['steps']> {
  const [keys, steps, isMerged] = [keysOfSteps(plan), plan.tasks.flatMap(stepsOf), branch.merge === 'merged'];
  const commitOf = ({ id }: Step): string | undefined => state.record.steps.get(id)?.commit;
  const own = stepsAmong(branch.commits);
  const sought = steps.filter((step) => commitOf(step) && (isMerged || !own.has(keys.get(step.id) ?? '')));
  const commits = sought.flatMap((step) => commitOf(step) ?? []);
  const merged = sought.length ? await stepsOnBase(repository, branch.baseCommit, commits, state.createdAt) : undefined;
  const isSought = new Set(sought);
  return Object.fromEntries(
    steps.flatMap((step) => {
      const key = keys.get(step.id) ?? '';
      const found = (isSought.has(step) ? merged?.get(key) : undefined) ?? own.get(key);
      const correction = correctionOf(step, commitOf(step), found, isMerged);
      return correction ? [[step.id, correction]] : [];
    }),
  );
}

/** A step that has left the plan has no row in the report, so this is all that tells of its mark. */
function describeOther({ commit, subject }: Commit, steps: readonly StepCommit[]): string {
  const { proof } = steps.find((step) => step.commit === commit) ?? {};
  const mark = proof === 'doubted' ? ' (doubted)' : proof === 'tests_changed' ? ' (tests changed)' : '';
  return oneLine(subject, SUBJECT_LENGTH - mark.length) + mark;
}

async function readFacts(repository: Repository, state: SessionState, plan: Plan): Promise<BranchFacts> {
  const { record, cwd } = state;
  const keys = new Set(keysOfSteps(plan).values());
  const [branch, heads, sessions] = await Promise.all([
    stateOf(repository, state, keys),
    repository
      .git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])
      .then((names) => new Set(names.split('\n'))),
    listSessions(),
  ]);
  const { base, exists, tip, merge, conflicts, commits } = branch;
  const steps = await correctionsOf(repository, state, plan, branch);
  const records = [...record.steps.values()];
  const proved = [record.onBranch.tip, ...records.map(({ commit }) => commit)];
  // A kill can come between a step's commit and its record.
  const isUnrecorded =
    Object.values(steps).every(({ is }) => is === 'landed') &&
    branch.steps.at(-1)?.commit === tip &&
    !commits.some(hasStaleProof);
  const reverts = revertsIn(commits);
  const isOther = (commit: Commit): boolean =>
    !keys.has(stepIn(commit)?.key ?? '') &&
    !reverts.has(commit.commit) &&
    !trailersIn(commit.message, 'Accepts').length;
  const { provedTree, passed, failed = [] } = record.onBranch;
  const isChecked = commits.at(-1)?.tree === provedTree;
  const isProved = proved.includes(tip) || isUnrecorded || isChecked;
  return {
    base,
    exists,
    tip,
    merge,
    conflicts,
    hasMoved: commits.length > 0 && !isProved,
    checks: isChecked && passed ? { passed, failed } : undefined,
    isDefault: sessions.filter(isInFolder(cwd)).find((session) => session.branch)?.branch === record.branch,
    steps,
    others: withoutReverted(commits).flatMap((commit) => (isOther(commit) ? describeOther(commit, branch.steps) : [])),
    deleted: records.flatMap(({ keptAt }) => (keptAt && !heads.has(keptAt) ? keptAt : [])),
  };
}

/** Gives nothing for a session with no plan on a branch, or whose repository can't be read. */
export type BranchReader = (state: SessionState) => Promise<BranchFacts | undefined>;

/** It runs git again only once the session or a branch has changed, and until then gives the same object. */
export function branchReader(): BranchReader {
  let repository: Repository | undefined;
  let last: { stamp: string; facts?: BranchFacts } | undefined;
  return async (state) => {
    const { plan, record, cwd, seq } = state;
    if (!plan || !record.branch) return undefined;
    repository ??= await Repository.around(cwd, process.env).catch(() => undefined);
    if (!repository) return undefined;
    const stamp = `${seq} ${refsStamp(repository.gitFolder, [record.branch, record.onBranch.base])}`;
    if (last?.stamp !== stamp) last = { stamp, facts: await readFacts(repository, state, plan).catch(() => undefined) };
    return last.facts;
  };
}
