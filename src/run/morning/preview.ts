// What a landing would do, and what holds it back. It only reads.
import { obstacleTo } from '../../git/fast-forward.ts';
import { hasStaleProof } from '../../git/proved-files.ts';
import { idsByKey, trailersIn, withoutReverted, type StepCommit } from '../../git/trailers.ts';
import { isSkipped, wantsALook } from '../../plan/checks.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import { displayTitle } from '../../plan/title.ts';
import type { Session } from '../../runtime/context.ts';
import { STEP_MARKS, markOfStep } from '../../session/step-marks.ts';
import { listOf, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { findStep, planOf } from '../session-plan.ts';
import { checksDueOn, checksToLand } from './checks.ts';
import { newestCommits, type SessionBranch } from './session-branch.ts';

const ROWS_LISTED = 8;
const ROW_LENGTH = 160;
const NAMED = 5;

function listed(rows: readonly string[]): string[] {
  const more = rows.length > ROWS_LISTED ? [`and ${rows.length - ROWS_LISTED} more`] : [];
  return [...rows.slice(0, ROWS_LISTED), ...more].map((row) => `  ${oneLine(row, ROW_LENGTH)}`);
}

/** The landed steps that the user has to look at first, with what to type. */
export function stepsInTheWay(
  session: Session,
  { steps, tip }: Pick<SessionBranch, 'steps' | 'tip'>,
): string | undefined {
  // Only the journal knows of a break, and a commit of the user's may have mended it since.
  const isCurrent = session.state.record.onBranch.tip === tip;
  const ids = idsByKey(planOf(session));
  const lines = newestCommits(session, steps).flatMap((step) => {
    const { id, proof, key, subject } = step;
    if (isCurrent && findStep(session, id)?.proof === 'broken') return `Step ${id} is broken: wilk reply ${id} "…"`;
    if (!wantsALook(step)) return [];
    const what = proof === 'doubted' ? 'is doubted' : `changed ${listOf(step.testsChanged ?? [], NAMED)}`;
    if (!ids.has(key))
      return `"${oneLine(subject, 60)}", which is no longer in the plan, ${what}: wilk reply ${id} --accept, or revert it with git.`;
    return `Step ${id} ${what}: wilk reply ${id} --accept, or say what to change.`;
  });
  return lines.length ? lines.join('\n') : undefined;
}

/** Why no landing of any kind can begin. */
export function whyNotLandable(branch: SessionBranch): string | undefined {
  const { name, merge, exists, base, checkedOutIn, commits, tip } = branch;
  if (checkedOutIn)
    return `${name} is checked out in ${checkedOutIn}. Switch away from it there${base ? `: git switch ${base}` : '.'}`;
  if (!merge) return exists || !tip ? `${name} has no work to land.` : `${name} has been deleted.`;
  if (
    merge !== 'merged' &&
    withoutReverted(commits).every(({ message }) => /^Wilk-(?:Reverts|Accepts): /m.test(message))
  )
    return `${name} has no work to land: all of it has been undone.`;
  if (base === undefined && merge !== 'merged')
    return `${name} started from no branch. Switch to the one that it is to land on.`;
  return undefined;
}

/** Why the branch can't be taken into its base now. */
export async function whatHoldsBack(session: Session, branch: SessionBranch): Promise<string | undefined> {
  const { repository, base = '', fork, tip = '', merge } = branch;
  const unfit = whyNotLandable(branch);
  if (unfit || merge === 'merged') return unfit;
  const files = fork && (await obstacleTo(repository, base, await repository.objects.diff(fork, tip)));
  return [stepsInTheWay(session, branch), files].filter(Boolean).join('\n') || undefined;
}

/** The steps that stay behind, as lines. A step whose change failed lands as it was before. */
export function describeLeft(session: Session, landed: readonly StepCommit[]): string[] {
  const plan = planOf(session);
  const ids = idsByKey(plan);
  const landing = new Set(landed.map(({ key }) => ids.get(key)));
  const isLeft = (step: Step): boolean =>
    step.status !== 'COMPLETED' && !isSkipped(plan, step) && (!landing.has(step.id) || step.reason !== undefined);
  const left = plan.tasks.flatMap(stepsOf).filter(isLeft);
  const lines = left.map((step) => {
    const { keptAt } = session.state.record.steps.get(step.id) ?? {};
    const state = step.state === 'held' ? 'waits' : STEP_MARKS[markOfStep(plan, step)].words;
    const name = landing.has(step.id) ? 'The change that you asked for' : oneLine(displayTitle(step), 40);
    return `${step.id} ${name} (${state}${keptAt ? `; its work stays as ${keptAt}` : ''})`;
  });
  return left.length ? ['Not landed:', ...listed(lines)] : [];
}

/** What putting the branch on its base and proving it will take, as lines. */
export function describePreparing(session: Session, branch: SessionBranch): string[] {
  const { base, baseCommit, fork, commits, steps, conflicts } = branch;
  const hasMoved = fork !== baseCommit;
  const isFolded = newestCommits(session, steps).length < steps.length;
  const isStale = commits.some(hasStaleProof);
  const checks = hasMoved || isFolded || isStale ? checksToLand(session) : checksDueOn(session, commits.at(-1)?.tree);
  return [
    hasMoved && `${base} has moved, so the work is put on top of it first.`,
    conflicts.length > 0 && `It conflicts in ${listOf(conflicts, NAMED)}, which goes back to its worker.`,
    isStale && 'A step whose commit has been rebased or amended is proved again.',
    isFolded && 'A later change is folded into its step.',
    checks.length > 0 ? 'These checks run:' : !hasMoved && `${base} has not moved, so no check needs to run again.`,
    ...listed(checks),
  ].filter((line) => line !== false);
}

export function describeLanding(session: Session, branch: SessionBranch): string {
  const { name, base = 'HEAD', merge, exists, commits, steps } = branch;
  if (merge === 'merged')
    return `${base} has the work of ${name} already.${exists ? ` Remove ${name}, and what was kept for it.` : ''}`;
  const landed = newestCommits(session, steps);
  const others = withoutReverted(commits).filter(
    ({ message }) => !['Plan', 'Accepts', 'Reverts'].some((trailer) => trailersIn(message, trailer).length),
  );
  const rows = [
    ...landed.map(
      ({ id, key, isAccepted }) =>
        `${id} ${steps.find((step) => step.key === key)?.subject}${isAccepted ? ' (accepted)' : ''}`,
    ),
    ...others.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`),
  ];
  const counts = [
    landed.length && plural(landed.length, 'step'),
    others.length && plural(others.length, landed.length ? 'other commit' : 'commit'),
  ];
  return [
    `Land ${counts.filter(Boolean).join(' and ')} of ${name} on ${base}:`,
    ...listed(rows),
    ...describeLeft(session, steps),
    ...describePreparing(session, branch),
    `Then ${base} is fast-forwarded, and ${name} is removed.`,
  ].join('\n');
}
