import type { Tree } from '../../git/objects.ts';
import type { StepFacts } from '../../plan/model.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Claim } from '../candidate.ts';
import { planOf } from '../session-plan.ts';
import type { Branch } from './branch.ts';
import { digestOf, keysOfSteps, stepMessage } from './trailers.ts';

const NOTE_LENGTH = 300;

/** Commits a proved step's files on the tip. Gives nothing if the branch has moved on meanwhile. */
export async function commitStep(
  branch: Branch,
  claim: Claim,
  tree: Tree,
  facts: StepFacts,
): Promise<string | undefined> {
  const { session, store, plan = '', tipTree } = branch;
  const { step } = claim;
  const { id } = step;
  const key = keysOfSteps(planOf(session)).get(id) ?? { task: '', text: oneLine(step.description), occurrence: 1 };
  const note = oneLine(claim.note ?? '', NOTE_LENGTH) || undefined;
  const { proof, testsChanged, doubts, isUnread } = facts;
  const landed = { ...key, plan, proof, testsChanged, doubts, isUnread, check: digestOf(step.check), note };
  const counts = await store.countLines(tipTree, tree, plan);
  const commit = await branch.commit(tree, stepMessage(id, landed), landed);
  if (commit) session.commit({ type: 'step_work', id, commit, note, ...counts });
  return commit;
}
