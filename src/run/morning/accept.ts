import { acceptMessage, idsByKey } from '../../git/trailers.ts';
import { factsOf } from '../../plan/items.ts';
import { wantsALook } from '../../plan/checks.ts';
import { UsageError } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import { followBranch } from '../branch/landed.ts';
import { branchOf } from '../branch/prompt-turn.ts';
import { subjectFor } from '../branch/subject.ts';
import type { Planner } from '../planner.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { newestCommits, readBranch } from './session-branch.ts';

/** Settles these steps' doubts and changed tests, each by an empty commit that a landing folds into its step. */
export async function acceptSteps(planner: Planner, ids: readonly string[]): Promise<void> {
  const { session } = planner;
  const { name, steps, merge, exists } = await readBranch(session);
  const landed = newestCommits(session, merge === 'merged' || !exists ? [] : steps);
  const wanted = [...new Set(ids)].flatMap((id) => {
    // A step that has left the plan keeps its id, which another may have now.
    const commits = landed.filter((step) => step.id === id);
    const refuse = (why: string): never => {
      throw new UsageError(`Step ${oneLine(id, 40)} ${why}`);
    };
    if (!commits.length)
      return refuse(
        merge === 'merged'
          ? `can't be accepted: ${name} has been merged.`
          : `is not on ${name}, so there is nothing to accept.`,
      );
    if (findStep(session, id)?.proof === 'broken')
      refuse(`is broken: its check fails. Reply with words, and its worker mends it.`);
    if (!commits.some((commit) => commit.isAccepted || wantsALook(commit)))
      refuse('has no doubt and no changed test, so there is nothing to accept.');
    return commits.filter(wantsALook);
  });
  const branch = await branchOf(planner);
  try {
    await followBranch(branch);
    for (const step of wanted) {
      const message = acceptMessage(subjectFor(`Accept step ${step.id}`, [], await branch.recentSubjects()), step);
      while (!(await branch.commit(branch.tipTree, message)));
      const now = findStep(session, idsByKey(planOf(session)).get(step.key) ?? '');
      if (now?.proof) recordMoves(session, step.id, [], { facts: { ...factsOf(now), isAccepted: true } });
    }
  } finally {
    await branch.close();
  }
}
