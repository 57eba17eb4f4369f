// The branch of a session whose run has ended, as git has it now.
import { branchState, type BranchState } from '../../git/branch-state.ts';
import type { Commit } from '../../git/log.ts';
import { Repository } from '../../git/repository.ts';
import { idsByKey, newestByKey, type StepCommit } from '../../git/trailers.ts';
import type { Session } from '../../runtime/context.ts';
import { UsageError } from '../../text/errors.ts';
import { planOf } from '../session-plan.ts';

export interface SessionBranch extends BranchState {
  repository: Repository;
  checkedOutIn?: string;
}

/** Takes no lock, and changes nothing. */
export async function readBranch({ state, project, invocation }: Session): Promise<SessionBranch> {
  const { branch: name, onBranch } = state.record;
  if (name === undefined) throw new UsageError('This session has worked in your own folder, and not on a branch.');
  const repository = await Repository.around(project.root, invocation.env);
  const [found, ref] = await Promise.all([branchState(repository, { ...onBranch, name }), repository.branch(name)]);
  return { ...found, repository, checkedOutIn: ref?.checkedOutIn };
}

/** The newest commit of each step, with the id that it has now, or had when it was last in the plan. */
export function newestCommits(session: Session, steps: readonly StepCommit[]): StepCommit[] {
  const ids = idsByKey(planOf(session));
  return [...newestByKey(steps).values()].map((step) => ({ ...step, id: ids.get(step.key) ?? step.id }));
}

/** Whether these commits tick the branch's copy of the plan, as they don't after `--no-save`. */
export const ticksPlan = (commits: readonly Commit[], [step]: readonly StepCommit[]): boolean =>
  commits.some(({ changes }) => changes.some(({ path }) => path === step?.plan));
