// Starting on a branch, and carrying on from what earlier launches landed.
import { basename, relative } from 'node:path';
import { isWithin, resolveLinks } from '../../files/paths.ts';
import { idsByKey, keysOfSteps, newestByKey } from '../../git/trailers.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Plan, Step } from '../../plan/model.ts';
import type { BranchWork } from '../../protocol/run-events.ts';
import { inform, warn } from '../../runtime/notices.ts';
import type { StepRecord } from '../../session/run-record.ts';
import type { SessionState } from '../../session/state.ts';
import { UsageError } from '../../text/errors.ts';
import { listOf } from '../../text/format.ts';
import type { Planner } from '../planner.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { OnBranch } from '../targets/on-branch.ts';
import { Branch, type BranchOptions } from './branch.ts';
import { landedSteps } from './guard.ts';
import { markMerged, recordLanded } from './landed.ts';
import type { Kept } from './slots.ts';

const MOST_SQUASHED = 2000;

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

const onlyKeptWork = ({ keptAt, allKept }: StepRecord): StepRecord => ({ keptAt, allKept, tries: 0, ms: 0, spans: [] });

/** Records where the branch starts from, and what its base has had of it that no trailer there tells. */
async function recordBase(branch: Branch, isAfresh: boolean, earlier: BranchWork): Promise<void> {
  const { session, repository, found, name } = branch;
  const base = isAfresh ? await repository.currentBranch() : found.base;
  const isSquashed = isAfresh && found.merge === 'merged' && found.commits.length > 0;
  const ticking = found.commits.filter(({ changes }) => changes.some(({ path }) => path === branch.plan));
  const added = (isSquashed ? found.steps : [])
    .filter((step) => !ticking.some(({ commit }) => commit === step.commit))
    .map(({ plan, planId, key, check }) => ({ plan, planId, key, check }));
  const squashed = base === found.base ? [...(earlier.squashed ?? []), ...added].slice(-MOST_SQUASHED) : [];
  const tip = isAfresh || !found.commits.length ? undefined : branch.tip;
  const { provedTree, passed, failed } = earlier;
  const start = isAfresh ? branch.tip : base === earlier.base ? earlier.start : '';
  session.commit({ type: 'branch_work', base, start, squashed, ...(tip && { tip, provedTree, passed, failed }) });
  if (isSquashed && found.exists)
    inform(
      session,
      `${found.base ?? 'HEAD'} has the work of ${name}, which was at ${found.tip?.slice(0, 7)}. It starts afresh.`,
    );
}

/** Makes the branch if need be. Unless the session `isBack` on it, says what the branch leaves out. */
export async function beginOn(branch: Branch, isBack = false): Promise<EarlierLaunch> {
  const { session, repository, name, lastState: state } = branch;
  const isAfresh = await branch.begin();
  const records = [...(state?.record.steps ?? [])];
  // Deleting a branch throws its night away, but not the side branches with its kept work.
  const isDiscarded = !branch.found.exists && branch.found.merge !== 'merged';
  const steps = new Map(isDiscarded ? records.map(([id, record]) => [id, onlyKeptWork(record)]) : records);
  const earlier = { plan: state?.plan, steps, updatedAt: state?.updatedAt ?? 0 };
  const { onBranch = {} } = state?.record ?? {};
  if ((!isBack || isAfresh) && !branch.isDry)
    session.commit({
      type: 'branch',
      name,
      sandbox: session.invocation.settings['commands.sandbox'] || session.state.record.wasConfined,
      earlier: state && !isAfresh ? totalsOf(state) : { ms: 0 },
    });
  await recordBase(branch, isAfresh, onBranch);
  const uncommitted = isBack ? [] : (await repository.uncommitted()).filter((path) => path !== branch.plan);
  if (uncommitted.length) warn(session, `Not committed, so not on ${name}: ${listOf(uncommitted, 5)}`);
  const kept = await branch.slots.salvage();
  for (const { branch: keptAt } of kept) inform(session, `What the last launch had not landed is kept as ${keptAt}.`);
  return { ...earlier, kept };
}

/** Marks the steps that the branch or its base has already, and carries over what the earlier launches took. */
export async function resume(branch: Branch, earlier: EarlierLaunch): Promise<void> {
  const { session } = branch;
  const ids = idsByKey(planOf(session));
  branch.planner.standing.lastRuns.clear();
  await branch.readHistory();
  await markMerged(branch);

  const earlierSteps = new Map(earlier.plan?.tasks.flatMap(stepsOf).map((step) => [step.id, step]));
  const asBefore = new Map<string, Step | undefined>();
  for (const [earlierId, key] of keysOfSteps(earlier.plan ?? { tasks: [] })) {
    const [id, record] = [ids.get(key), earlier.steps.get(earlierId)];
    if (id === undefined || !record || findStep(session, id)?.status === 'COMPLETED') continue;
    const { spans, landedAt: _landedAt, subject: _subject, commit, ...work } = record;
    const salvaged = earlier.kept.find(({ owner }) => owner === earlierId)?.branch;
    const { start = earlier.updatedAt, end } = spans.at(-1) ?? {};
    const unendedMs = end === undefined ? earlier.updatedAt - start : 0;
    const isThere = branch.steps.some((step) => step.commit === commit);
    session.commit({
      type: 'step_work',
      id,
      ...work,
      ...(isThere && { commit }),
      ...(salvaged && { keptAt: salvaged, allKept: [...(work.allKept ?? []), salvaged] }),
      ms: work.ms + unendedMs,
    });
    if (isThere) asBefore.set(id, earlierSteps.get(earlierId));
    const { hasRun, run } = earlierSteps.get(earlierId) ?? {};
    if (hasRun && work.commandWork && run === findStep(session, id)?.run)
      recordMoves(session, id, [], { facts: { hasRun } });
  }
  for (const step of newestByKey(landedSteps(branch)).values()) await recordLanded(branch, step, asBefore.get(step.id));
}
