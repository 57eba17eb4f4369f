// Marks the steps that git says are done: those on the branch, and those that were merged before it began.
import {
  checkDigestOf,
  idsByKey,
  keysOfSteps,
  newestByKey,
  stepCommitsIn,
  type StepCommit,
  type StepNotes,
} from '../../git/trailers.ts';
import { isMomentary, isVerifiedBy } from '../../plan/checks.ts';
import { findItem } from '../../plan/items.ts';
import type { Step, StepFacts } from '../../plan/model.ts';
import type { Session } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { listOf, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { recordDone } from '../reopen.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { checksOf } from '../step-checks.ts';
import type { Branch } from './branch.ts';
import { NO_PLAN } from './commit.ts';
import { landedSteps } from './guard.ts';

/** A large repository's whole history takes too long to search for merged steps. */
const MERGED_SINCE = '1.year';

type MergedStep = Pick<StepNotes, 'plan' | 'planId' | 'key' | 'check'> & { commit?: string };

function factsOfCommit(session: Session, landed: StepNotes): StepFacts {
  const { id, proof, check, testsChanged, doubts, isUnread, isAccepted, note } = landed;
  const plan = planOf(session);
  const item = findItem(plan, id);
  if (!item) return {};
  const { step } = item;
  const standing =
    step.run === null && (proof || isUnread)
      ? checksOf(plan, item).slice(Number(step.check !== null && isMomentary(plan, step)))
      : [];
  // A check that has been changed since is proved only once it has run, as a standing check.
  const isSame = check === checkDigestOf(step.check);
  const kept = isSame || !isVerifiedBy(proof) ? proof : standing.includes(step.check ?? '') ? 'passed' : undefined;
  return {
    proof: kept,
    testsChanged,
    doubts,
    isUnread,
    isAccepted,
    reason: (testsChanged ?? doubts) && note,
    standingChecks: (kept || isUnread) && standing.length ? standing : undefined,
  };
}

/** Makes a step done, as its newest commit on the branch says. `asBefore` has what no trailer holds. */
export async function recordLanded(
  branch: Branch,
  landed: StepCommit,
  asBefore?: Pick<Step, 'tests' | 'failingTest'>,
): Promise<void> {
  const { session, store } = branch;
  const { id, key, commit } = landed;
  const known = session.state.record.steps.get(id);
  // The commit has it wrapped.
  const isKnown = oneLine(known?.note ?? '', Infinity) === oneLine(landed.note ?? '', Infinity);
  const note = isKnown ? known?.note : landed.note;
  if (findStep(session, id)?.state === 'checking') recordMoves(session, id, ['ABANDON']);
  recordDone(session, id, {
    ...factsOfCommit(session, { ...landed, note }),
    tests: asBefore?.tests,
    failingTest: asBefore?.failingTest,
  });
  if (known?.commit === commit) return;
  const commits = branch.steps.filter((step) => step.key === key).map((step) => step.commit);
  session.commit({ type: 'step_work', id, commit, note, ...(await store.countCommits(commits, branch.plan)) });
}

/**
 * Counts merged steps as done, if they came from this plan: it must still have all that were merged with them, with the
 * same checks. Where their commits ticked the file, that has the last word.
 */
export async function markMerged(branch: Branch): Promise<void> {
  const { session, repository, plan: path = '', tip } = branch;
  const own = new Set(branch.steps.map(({ commit }) => commit));
  const logged = (await stepCommitsIn(repository, tip, MERGED_SINCE)).filter(({ commit }) => !own.has(commit));
  const merged: MergedStep[] = [...(session.state.record.onBranch.squashed ?? []), ...logged].filter(
    ({ plan, planId }) => plan === path && planId !== NO_PLAN,
  );
  const ids = idsByKey(planOf(session));
  const isInPlan = ({ key, check }: MergedStep): boolean => {
    const step = findStep(session, ids.get(key) ?? '');
    return step !== undefined && checkDigestOf(step.check) === check;
  };
  const planIds = [...new Set(merged.map(({ planId }) => planId))];
  const ofThisPlan = planIds.flatMap((wanted) => {
    const steps = [...newestByKey(merged.filter(({ planId }) => planId === wanted)).values()];
    return steps.every(isInPlan) ? steps : [];
  });
  branch.planId = ofThisPlan.at(-1)?.planId || undefined;
  const ticking =
    ofThisPlan.length && !path.startsWith('..') && (await repository.resolve(`HEAD:${path}`))
      ? await repository.git(['--literal-pathspecs', 'rev-list', `--since=${MERGED_SINCE}`, tip, '--', path])
      : '';
  const counted = ofThisPlan.flatMap(({ key, commit }) => {
    const id = ids.get(key) ?? '';
    if ((commit && ticking.includes(commit)) || findStep(session, id)?.status === 'COMPLETED') return [];
    recordDone(session, id, {});
    return id;
  });
  if (counted.length)
    inform(session, `${plural(counted.length, 'step')} merged already, and counted as done: ${listOf(counted, 12)}`);
}

/** Makes the session's plan say what the branch holds, after a rebase, a revert or a kill. */
export async function followBranch(branch: Branch): Promise<void> {
  const { session, repository, baseCommit } = branch;
  const landed = newestByKey(landedSteps(branch));
  const commitOf = (id: string): string | undefined => session.state.record.steps.get(id)?.commit;
  for (const step of landed.values()) {
    const { status, isAccepted } = findStep(session, step.id) ?? {};
    if (status !== 'COMPLETED' || commitOf(step.id) !== step.commit || isAccepted !== step.isAccepted)
      await recordLanded(branch, step, findStep(session, step.id));
  }
  const gone = [...keysOfSteps(planOf(session))].filter(
    ([id, key]) => !landed.has(key) && commitOf(id) && findStep(session, id)?.status === 'COMPLETED',
  );
  const merged = newestByKey(gone.length ? await stepCommitsIn(repository, baseCommit, MERGED_SINCE) : []);
  for (const [id, key] of gone) if (!merged.has(key)) recordMoves(session, id, ['REOPEN']);
}
