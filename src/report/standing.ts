// What the report says of the work as a whole: whether its branch merges, and whether the plan's own checks pass.
import { isVerifiedBy, negated, planChecks, stepsLeft } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan, Step } from '../plan/model.ts';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import { listOf } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const NAMED = 4;

export interface Standing {
  tone: 'good' | 'attention' | 'bad' | 'muted';
  text: string;
  isOfMerge?: boolean;
}

export const STANDING_SYMBOLS = { good: '✓', attention: '!', bad: '✗', muted: '○' };

function mergeOf(branch: string, { base = 'HEAD', exists, merge, conflicts }: BranchFacts): Standing[] {
  const where = conflicts.length ? ` in ${oneLine(listOf(conflicts, NAMED))}` : '';
  if (merge === 'merged') return [{ tone: 'good', text: `Merged into ${base}` }];
  if (merge === 'conflicts') return [{ tone: 'bad', text: `Conflicts with ${base}${where}` }];
  if (merge === 'ready') return [{ tone: 'good', text: `Merges cleanly into ${base}` }];
  return exists ? [] : [{ tone: 'attention', text: `${branch} was deleted, and is not in ${base}` }];
}

/**
 * The plan's checks run with each task's last step. If a worker did that step they then stand, and run again after each
 * later one. If a command did, they are known of the newest work only when no task is half done. What has been
 * `seen` on the branch's own files comes before all that.
 */
function standingOfChecks(plan: Plan, seen?: BranchFacts['checks']): Standing[] {
  const mayBeExcused = !seen && plan.source?.projectChecks && stepsLeft(plan).some(({ isManual }) => !isManual);
  const isDone = ({ status }: Step): boolean => status === 'COMPLETED';
  const begun = plan.tasks.map(stepsOf).filter((steps) => steps.some(isDone));
  const hasEnded = (steps: Step[]): boolean =>
    !stepsLeft(plan, steps).length &&
    isVerifiedBy(steps.findLast(isDone)?.proof) &&
    !negated(steps.findLast(isDone)?.check ?? null);
  const verdictOf = (check: string): Standing['tone'] => {
    if (seen?.failed.includes(check)) return 'bad';
    if (seen) return seen.passed.includes(check) ? 'good' : 'muted';
    const steps = begun.flat().filter((step) => isDone(step) && step.standingChecks?.includes(check));
    if (steps.length) return steps.every(({ proof }) => proof === 'broken') ? 'bad' : 'good';
    return begun.length && begun.every(hasEnded) ? 'good' : 'muted';
  };
  const checks = planChecks(plan).map((check) => ({ check: oneLine(check, 60), tone: verdictOf(check) }));
  const whose = plan.source?.projectChecks ? "The project's checks" : 'Checks';
  const words = {
    bad: seen ? 'that fail' : 'that may fail now',
    muted: 'not seen to pass on the newest work',
    good: `that pass${mayBeExcused ? ' (new tests may still fail while steps are left)' : ''}`,
  };
  return (['bad', 'muted', 'good'] as const).flatMap((tone) => {
    const named = checks.flatMap((each) => (each.tone === tone ? each.check : []));
    return named.length ? { tone, text: `${whose} ${words[tone]}: ${listOf(named, NAMED)}` } : [];
  });
}

export function standingOf(plan: Plan, branch: string | null, facts?: BranchFacts): Standing[] {
  const check = plan.range && plan.tasks[0]?.steps[0]?.check;
  if (check) return [{ tone: 'muted', text: `Checked by: ${oneLine(check)}` }];
  if (!branch || !facts) return standingOfChecks(plan);
  const merge = mergeOf(branch, facts).map((line) => ({ ...line, isOfMerge: true }));
  if (facts.merge === 'merged' || !facts.exists) return merge;
  const moved: Standing = {
    tone: 'attention',
    text: 'The branch has changed since its checks ran. Landing runs them again',
  };
  const others: Standing[] = facts.others.length
    ? [{ tone: 'muted', text: `Other commits on it: ${listOf(facts.others, NAMED)}` }]
    : [];
  return [...merge, ...(facts.hasMoved ? [moved] : standingOfChecks(plan, facts.checks)), ...others];
}
