// What the report says of the work as a whole: whether its branch merges, and whether the plan's own checks pass.
import { planChecks } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import { listOf } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const NAMED = 4;

export interface Standing {
  tone: 'good' | 'attention' | 'bad' | 'muted';
  text: string;
}

export const STANDING_SYMBOLS = { good: '✓', attention: '!', bad: '✗', muted: '○' };

function mergeOf(branch: string, { base = 'HEAD', exists, merge, conflicts }: BranchFacts): Standing[] {
  const where = conflicts.length ? ` in ${oneLine(listOf(conflicts, NAMED))}` : '';
  if (merge === 'merged') return [{ tone: 'good', text: `Merged into ${base}` }];
  if (merge === 'conflicts') return [{ tone: 'bad', text: `Conflicts with ${base}${where}` }];
  if (merge === 'ready') return [{ tone: 'good', text: `Merges cleanly into ${base}` }];
  return exists ? [] : [{ tone: 'attention', text: `${branch} was deleted, and is not in ${base}` }];
}

/** A check that has passed stands, and is run again after each later step. A step that it then fails is broken. */
function checksOf(plan: Plan): Standing[] {
  const done = plan.tasks.flatMap(stepsOf).filter(({ status }) => status === 'COMPLETED');
  const verdictOf = (check: string): Standing['tone'] => {
    const steps = done.filter(({ standingChecks }) => standingChecks?.includes(check));
    return !steps.length ? 'muted' : steps.every(({ proof }) => proof === 'broken') ? 'bad' : 'good';
  };
  const checks = planChecks(plan).map((check) => ({ check: oneLine(check, 60), tone: verdictOf(check) }));
  const words = { bad: 'Checks that may fail now', muted: 'Checks that have not passed yet', good: 'Checks that pass' };
  return (['bad', 'muted', 'good'] as const).flatMap((tone) => {
    const named = checks.flatMap((each) => (each.tone === tone ? each.check : []));
    return named.length ? { tone, text: `${words[tone]}: ${listOf(named, NAMED)}` } : [];
  });
}

export function standingOf(plan: Plan, branch: string | null, facts?: BranchFacts): Standing[] {
  if (!branch || !facts) return checksOf(plan);
  const merge = mergeOf(branch, facts);
  if (facts.merge === 'merged' || !facts.exists) return merge;
  const moved: Standing = {
    tone: 'attention',
    text: 'The branch has changed since its checks ran. Landing runs them again',
  };
  return [...merge, ...(facts.hasMoved ? [moved] : checksOf(plan))];
}
