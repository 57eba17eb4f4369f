// What a run says before it starts.
import { planChecks, stepsLeft } from '../plan/checks.ts';
import { graphOf } from '../plan/graph.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import type { Session } from '../runtime/context.ts';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { likelyTestCommand } from '../workspace/project-checks.ts';
import type { PlanFile } from './file/plan-file.ts';
import { describeWarnings } from './file/read.ts';

/** Of the file's warnings, so that the rehearsal fits one screen. */
const WARNINGS_ON_A_BRANCH = 2;

/** Throws a `UsageError` if `--only` or `--skip` names something that the plan lacks. */
export function requireKnownIds({ tasks, source }: Plan, fileName: string): void {
  const known = new Set(tasks.flatMap((task) => [task, ...task.steps]).map(({ id }) => id));
  const named = [...(source?.only ?? []), ...(source?.skip ?? []).filter((id) => id !== 'optional')];
  const unknown = named.find((id) => !known.has(id));
  if (unknown !== undefined)
    throw new UsageError(
      `${fileName} has no task or step "${oneLine(unknown, 40)}". "wilk plan show ${fileName}" lists the ids.`,
    );
}

/** How many open steps could be at work at once. */
export function mostAtOnce(plan: Plan): number {
  const left = new Set(stepsLeft(plan).map(({ id }) => id));
  return graphOf(plan).width((id) => left.has(id));
}

/** Of the steps that are left. */
export function countChecked(plan: Plan): number {
  const hasOwn = planChecks(plan).length > 0;
  return plan.tasks.flatMap((task) => {
    const left = stepsLeft(plan, stepsOf(task));
    const last = left.findLast(({ isManual }) => !isManual);
    return left.filter((step) => step.check !== null || (hasOwn && step === last));
  }).length;
}

export function warningsFor(session: Session, file: PlanFile, plan: Plan, jobs: number): string[] {
  const left = stepsLeft(plan).length;
  const isOnBranch = plan.source?.branch !== undefined;
  // On a branch they have been tried already.
  const testCommand = !isOnBranch && likelyTestCommand(session.project.root);
  const remedy = testCommand
    ? `--check ${JSON.stringify(testCommand)} would run the tests after each task.`
    : 'Write "check:" under a step, or give --check <command>.';
  return [
    ...describeWarnings(file.name, file.reading, isOnBranch ? WARNINGS_ON_A_BRANCH : undefined),
    left > 0 && !countChecked(plan) && `No step has a check, so nothing will be proved. ${remedy}`,
    left > 1 &&
      jobs > 1 &&
      mostAtOnce(plan) < 2 &&
      `No steps are independent, so --jobs ${jobs} works one at a time. Mark them with "after:" or [P].`,
  ].filter((warning) => warning !== false);
}
