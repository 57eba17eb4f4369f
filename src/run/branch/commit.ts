import type { Tree } from '../../git/objects.ts';
import { filesOf } from '../../git/proved-files.ts';
import { checkDigestOf, digestOf, keysOfSteps, stepMessage, type StepNotes } from '../../git/trailers.ts';
import { stepsOf } from '../../plan/items.ts';
import type { StepFacts } from '../../plan/model.ts';
import { displayTitle } from '../../plan/title.ts';
import { wholeText } from '../../text/sanitise.ts';
import type { Claim } from '../candidate.ts';
import { planOf } from '../session-plan.ts';
import type { Branch } from './branch.ts';
import { withoutSecrets } from './commit-rules.ts';
import { subjectFor } from './subject.ts';

/** The plan's id for a step that a reply added, and that no file has. */
export const NO_PLAN = 'reply';

/** A plan keeps the id that its first commit gave it, however it is edited. */
function planIdOf({ session, steps, planId }: Branch): string {
  const given = steps.findLast((step) => step.planId && step.planId !== NO_PLAN)?.planId ?? planId;
  if (given) return given;
  const plan = planOf(session);
  const checks = plan.tasks.flatMap(stepsOf).map(({ check }) => check);
  return digestOf(JSON.stringify([[...keysOfSteps(plan).values()], checks])).slice(0, 6);
}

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
  const key = keysOfSteps(planOf(session)).get(id) ?? digestOf(step.description);
  const { replaces, isNew } = branch.reopened.get(id) ?? {};
  const earlier = branch.steps.filter((each) => each.key === key);
  const changes = (await store.diff(tipTree, tree)).filter(({ path }) => path !== plan);
  const { proof, testsChanged, doubts, isUnread } = facts;
  const notes: StepNotes = {
    id,
    plan,
    planId: replaces?.planId ?? (isNew ? NO_PLAN : planIdOf(branch)),
    key,
    check: checkDigestOf(step.check),
    files: filesOf({ tree, changes }),
    otherTrailers: replaces?.otherTrailers,
    subject:
      replaces?.subject ??
      (session.state.record.steps.get(id)?.subject ||
        (earlier[0]?.subject ?? subjectFor(displayTitle(step), changes, await branch.recentSubjects())) ||
        `Step ${id}`),
    note: joinNotes([replaces?.note, claim.note]),
    proof,
    testsChanged,
    doubts,
    isUnread,
  };
  const landed = await withoutSecrets(branch, notes);
  const commit = await branch.commit(tree, stepMessage(landed), landed);
  if (!commit) return undefined;
  const counts = await store.countCommits([...earlier.map((each) => each.commit), commit], plan);
  session.commit({ type: 'step_work', id, commit, note: landed.note, subject: '', ...counts });
  branch.reopened.delete(id);
  return commit;
}

/** What a worker has said of a step at several times, each thing once. */
export function joinNotes(notes: readonly (string | undefined)[]): string | undefined {
  const byWords = new Map(notes.map((note = '') => [note.replace(/\s/g, ''), wholeText(note)]));
  return [...byWords.values()].filter(Boolean).join('\n\n') || undefined;
}
