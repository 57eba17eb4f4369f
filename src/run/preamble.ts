// What a run says before it starts.
import { checksOf, planChecks, stepsLeft } from '../plan/checks.ts';
import { graphOf } from '../plan/graph.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import { describeCaps } from '../protocol/caps.ts';
import type { Session } from '../runtime/context.ts';
import { UsageError } from '../text/errors.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { likelyTestCommand } from '../workspace/project-checks.ts';
import type { PlanFile } from './file/plan-file.ts';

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

function countChecked(plan: Plan): number {
  const hasOwn = planChecks(plan).length > 0;
  return plan.tasks.flatMap((task) => {
    const left = stepsLeft(plan, stepsOf(task));
    return left.filter((step) => checksOf(plan, { task, step }).length || (hasOwn && step === left.at(-1)));
  }).length;
}

/** The branch, the confinement, the caps, and how many steps have a check. */
export function describeUnattended(session: Session, plan: Plan): string {
  const { invocation } = session;
  const { settings } = invocation;
  const confinement = settings['commands.sandbox'] ? 'in the sandbox' : 'NOT confined';
  const steps = `${countChecked(plan)} of ${plural(stepsLeft(plan).length, 'step')} with a check`;
  return [
    `Unattended on ${plan.source?.branch}`,
    confinement,
    describeCaps({ ...invocation, unattended: true }),
    steps,
  ].join(' · ');
}

export function warningsFor(session: Session, file: PlanFile, plan: Plan, jobs: number): string[] {
  const left = stepsLeft(plan).length;
  const testCommand = likelyTestCommand(session.project.root);
  const remedy = testCommand
    ? `--check ${JSON.stringify(testCommand)} would run the tests after each task.`
    : 'Write "check:" under a step, or give --check <command>.';
  return [
    left > 0 && !countChecked(plan) && `No step has a check, so nothing will be proved. ${remedy}`,
    left > 1 &&
      jobs > 1 &&
      mostAtOnce(plan) < 2 &&
      `No steps are independent, so --jobs ${jobs} works one at a time. Mark them with "after:" or [P].`,
  ].filter((warning) => warning !== false);
}
