// Reasons to doubt a worker's step whose checks pass.
import { findItem, stepsOf } from '../../plan/items.ts';
import type { Doubt } from '../../plan/model.ts';
import { findDoubts } from '../../proof/doubts/doubts.ts';
import { workOf } from '../../proof/prove.ts';
import type { Trees } from '../../proof/trees.ts';
import type { Candidate, Gate } from '../candidate.ts';
import { asFileCommand } from '../check-runner.ts';
import { planOf } from '../session-plan.ts';

/** A check that passes on no work says nothing, and neither does a whole task that has nothing to show. */
async function noChange(candidate: Candidate, trees: Trees): Promise<Doubt[]> {
  const { claim, context, works, uncopied = [] } = candidate;
  const { step, planner } = claim;
  const item = findItem(planOf(context.session), step.id);
  if (!item || !planner.run || step.isCheckOnly || uncopied.length || !candidate.head) return [];
  const others = stepsOf(item.task).filter(({ id }) => id !== step.id);
  const isLandedIdle = (id: string): boolean =>
    Boolean(context.session.state.record.steps.get(id)?.commit) && !works.some(({ by }) => by === id);
  const endsIdleTask = planner.branch !== undefined && others.every(({ id, run }) => run === null && isLandedIdle(id));
  if (step.check === null && !endsIdleTask) return [];
  if ((await workOf(trees, candidate)).length) return [];
  const detail =
    step.check === null
      ? `No file was changed in all of task ${item.task.id}.`
      : 'No file was changed, so the check passed before the step too.';
  return [{ kind: 'no_change', detail }];
}

export const doubts: Gate = async (candidate, evidence) => {
  if (candidate.claim.claimant !== 'model') return evidence;
  const { planner, step } = candidate.claim;
  const trees = candidate.treesFor({
    context: candidate.context,
    asking: (command) => asFileCommand(planner, command),
  });
  // That a project has no tests yet says nothing against a step which was never to be judged by them.
  const mayHaveNoTests = step.check === null && planOf(planner.session).source?.projectChecks !== undefined;
  const found = (await findDoubts(trees, candidate, { ...evidence, hasOwnCheck: step.check !== null })).filter(
    ({ kind }) => kind !== 'no_tests' || !mayHaveNoTests,
  );
  return { ...evidence, doubts: [...(await noChange(candidate, trees)), ...found] };
};
