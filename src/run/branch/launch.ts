// Starting on a branch, and carrying on from what earlier launches landed.
import { basename, relative } from 'node:path';
import { isWithin, resolveLinks } from '../../files/paths.ts';
import { stateOfSession } from '../../journal/catalogue.ts';
import { checksOf, isMomentary, isVerifiedBy } from '../../plan/checks.ts';
import { findItem, stepsOf } from '../../plan/items.ts';
import type { Plan, Step } from '../../plan/model.ts';
import type { Session } from '../../runtime/context.ts';
import { inform, warn } from '../../runtime/notices.ts';
import type { StepRecord } from '../../session/run-record.ts';
import type { SessionState } from '../../session/state.ts';
import { UsageError } from '../../text/errors.ts';
import { listOf, plural } from '../../text/format.ts';
import { recordDone } from '../reopen.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { Branch, type BranchOptions } from './branch.ts';
import { digestOf, idsByKey, keyText, keysOfSteps, stepCommitsIn, type StepCommit } from './trailers.ts';
import type { Kept } from './slots.ts';
import type { Planner } from '../planner.ts';
import { OnBranch } from '../targets/on-branch.ts';

/** A large repository's whole history takes too long to search for merged steps. */
const MERGED_SINCE = '--since=1.year';

/** `wilk/plan` for plan.md, and `wilk/specs-login-tasks` for specs/login/tasks.md. */
export function branchNameFor(project: string, path: string): string {
  const name = (isWithin(project, path) ? relative(project, path) : basename(path)).replace(
    /\.(?:md|markdown|txt)$/i,
    '',
  );
  return `wilk/${name.replace(/[^\p{L}\p{N}_]+/gu, '-').replace(/^-|-$/g, '') || 'plan'}`;
}

export interface LaunchOptions extends BranchOptions {
  /** Absolute. */
  planFile?: string;
  marksPlan?: boolean;
  isGuarded?: boolean;
}

/** Throws a `UsageError` if the plan can't run on that branch. */
export async function openBranchFor(planner: Planner, name: string, options: LaunchOptions): Promise<Branch> {
  const { planFile, marksPlan = true, isGuarded = false, ...terms } = options;
  const branch = await Branch.open(planner, name, terms);
  if (!planFile) return branch;
  const { repository } = branch;
  const plan = relative(repository.top, resolveLinks(planFile));
  const other = branch.steps.find((step) => step.plan !== plan);
  if (other) {
    await branch.abandon();
    throw new UsageError(
      `The branch ${name} holds unmerged steps of ${other.plan}. Merge or delete it, or name another with --branch.`,
    );
  }
  const isTracked = !plan.startsWith('..') && (await repository.resolve(`HEAD:${plan}`)) !== undefined;
  const isUnchanged = isTracked && !(await repository.uncommitted()).includes(plan);
  return Object.assign(branch, {
    plan,
    target: new OnBranch(branch, isGuarded, isUnchanged && marksPlan ? plan : undefined),
  });
}

function totalsOf({ record, turn, updatedAt, isWorking }: SessionState): { ms: number; cost?: number } {
  return { ms: record.ms + (turn && isWorking ? updatedAt - turn.node.startTime : 0), cost: record.cost };
}

/** What the last launch on a branch knew, and what it left in its worktrees. */
export interface EarlierLaunch {
  plan?: Plan;
  steps: ReadonlyMap<string, StepRecord>;
  updatedAt: number;
  kept: Kept[];
}

/** Makes the branch if need be. Unless the session `isBack` on it, says what the branch leaves out. */
export async function beginOn(branch: Branch, isBack = false): Promise<EarlierLaunch> {
  const { session, repository, name, lock } = branch;
  const isAfresh = await branch.begin();
  const state = lock.last?.session === session.id ? session.state : lock.last && stateOfSession(lock.last.session);
  const earlier = { plan: state?.plan, steps: new Map(state?.record.steps), updatedAt: state?.updatedAt ?? 0 };
  if (!isBack)
    session.commit({
      type: 'branch',
      name,
      sandbox: session.invocation.settings['commands.sandbox'] || session.state.record.wasConfined,
      earlier: state && !isAfresh ? totalsOf(state) : { ms: 0 },
    });
  const uncommitted = (await repository.uncommitted()).filter((path) => path !== branch.plan);
  if (uncommitted.length && !isBack) warn(session, `Not committed, so not on ${name}: ${listOf(uncommitted, 5)}`);
  const kept = await branch.slots.salvage();
  for (const { branch: keptAt } of kept) inform(session, `What the last launch had not landed is kept as ${keptAt}.`);
  return { ...earlier, kept };
}

function markLanded(session: Session, id: string, landed: StepCommit): void {
  const { proof, check, testsChanged, doubts, isUnread, note } = landed;
  const item = findItem(session.state.plan, id);
  if (!item) return;
  const { step } = item;
  const plan = planOf(session);
  const standing =
    step.run === null && (proof || isUnread)
      ? checksOf(plan, item).slice(Number(step.check !== null && isMomentary(plan, step)))
      : [];
  // A check that has been changed since is proved only once it has run, as a standing check.
  const isSame = check === digestOf(step.check);
  const kept = isSame || !isVerifiedBy(proof) ? proof : standing.includes(step.check ?? '') ? 'passed' : undefined;
  const facts = {
    proof: kept,
    testsChanged,
    doubts,
    isUnread,
    reason: (testsChanged ?? doubts) && note,
    standingChecks: (kept || isUnread) && standing.length ? standing : undefined,
  };
  recordDone(session, id, facts);
}

/** The steps that `HEAD` has from an earlier run, unless their commits ticked the file, which then has the last word. */
async function mergedSteps(branch: Branch): Promise<StepCommit[]> {
  const { repository, plan } = branch;
  const steps = (await stepCommitsIn(repository, [MERGED_SINCE, 'HEAD'])).filter((step) => step.plan === plan);
  if (!steps.length || !plan || plan.startsWith('..')) return steps;
  const ticking = (await repository.resolve(`HEAD:${plan}`))
    ? await repository.git(['--literal-pathspecs', 'rev-list', MERGED_SINCE, 'HEAD', '--', plan])
    : '';
  return steps.filter(({ commit }) => !ticking.includes(commit));
}

/** Marks the steps that the branch or `HEAD` has already, and carries over what the earlier launches took. */
export async function resume(branch: Branch, earlier: EarlierLaunch): Promise<void> {
  const { session } = branch;
  const ids = idsByKey(planOf(session));
  branch.planner.standing.lastRuns.clear();
  await branch.readHistory();
  const merged: string[] = [];
  for (const step of await mergedSteps(branch)) {
    const id = ids.get(keyText(step));
    if (id === undefined || findStep(session, id)?.status === 'COMPLETED') continue;
    markLanded(session, id, {
      ...step,
      proof: undefined,
      testsChanged: undefined,
      doubts: undefined,
      isUnread: undefined,
    });
    merged.push(id);
  }
  if (merged.length)
    inform(session, `${plural(merged.length, 'step')} merged already, and counted as done: ${listOf(merged, 12)}`);

  const earlierSteps = new Map<string | undefined, Step>(
    earlier.plan?.tasks.flatMap(stepsOf).map((step) => [step.id, step]),
  );
  const commits = new Map<string, string | undefined>();
  for (const [earlierId, key] of keysOfSteps(earlier.plan ?? { tasks: [] })) {
    const [id, record] = [ids.get(keyText(key)), earlier.steps.get(earlierId)];
    if (id === undefined || !record || findStep(session, id)?.status === 'COMPLETED') continue;
    const { spans, commit, landedAt: _landedAt, ...work } = record;
    const salvaged = earlier.kept.find(({ owner }) => owner === earlierId)?.branch;
    const { start = earlier.updatedAt, end } = spans.at(-1) ?? {};
    const unendedMs = end === undefined ? earlier.updatedAt - start : 0;
    session.commit({ type: 'step_work', id, ...work, ms: work.ms + unendedMs, keptAt: salvaged ?? work.keptAt });
    commits.set(id, commit);
    const { hasRun, run } = earlierSteps.get(earlierId) ?? {};
    if (hasRun && run === findStep(session, id)?.run) recordMoves(session, id, [], { facts: { hasRun } });
  }
  for (const step of branch.steps) {
    const { commit, note } = step;
    const id = ids.get(keyText(step));
    if (id === undefined) continue;
    markLanded(session, id, step);
    const { files, added, removed } =
      commits.get(id) === commit
        ? (session.state.record.steps.get(id) ?? {})
        : await branch.store.countLines(`${commit}^`, commit, branch.plan);
    session.commit({ type: 'step_work', id, commit, note, files, added, removed });
  }
}
