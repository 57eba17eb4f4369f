// The checks that a landing runs.
import { planChecks, stepsLeft } from '../../plan/checks.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Session, Turn } from '../../runtime/context.ts';
import { warn } from '../../runtime/notices.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { withFirstError } from '../../workspace/output/error-lines.ts';
import { projectChecks } from '../../workspace/project-checks.ts';
import type { Branch } from '../branch/branch.ts';
import { asFileCommand } from '../check-runner.ts';
import { standingChecksOf } from '../gates/standing.ts';
import { planOf } from '../session-plan.ts';

/**
 * The checks of the whole that stand for no step: the plan's, or for a prompt's work the project's. On files that were
 * proved, the plan's have run already unless a task is unfinished.
 */
export function checksOfWhole(session: Session, isProved = false): string[] {
  const plan = planOf(session);
  if (!plan.source) {
    const chosen = session.invocation.settings['plan.checks'];
    return chosen.length ? chosen : projectChecks(session.project.root).map(({ command }) => command);
  }
  const standing = standingChecksOf(plan);
  return isProved && !stepsLeft(plan).length ? [] : planChecks(plan).filter((command) => !standing.has(command));
}

/** Every check that a landing may run. */
export function checksToLand(session: Session): string[] {
  const begun = planOf(session)
    .tasks.flatMap(stepsOf)
    .filter(({ id, status }) => status === 'COMPLETED' || session.state.record.steps.get(id)?.commit);
  const own = begun.flatMap(({ check, standingChecks = [] }) => [check ?? [], standingChecks].flat());
  return [...new Set([...own, ...checksOfWhole(session)])];
}

/** Runs these checks on the draft, and says why it must not land. One that fails on the base too is only named. */
export async function failureOfWhole(
  branch: Branch,
  turn: Turn,
  commands: readonly string[],
): Promise<string | undefined> {
  const { session, planner, store, baseCommit, tipTree, found } = branch;
  const trees = branch.treesOn(baseCommit, { context: turn, asking: (command) => asFileCommand(planner, command) });
  for (const command of commands) {
    const run = await trees.run(tipTree, command, { purpose: 'check' });
    if (run.verdict === 'passed') continue;
    const before = await trees.run(await store.treeOf(baseCommit), command, { purpose: 'check' });
    turn.signal.throwIfAborted();
    const name = oneLine(command, 80);
    if (run.verdict === 'failed' && before.verdict === 'failed') {
      warn(session, `${name} fails with ${found.name}, as it does on ${found.base} already.`);
      continue;
    }
    const left = stepsLeft(planOf(session)).map(({ id }) => id);
    const remedy = left.length ? ` It may need what is not done yet: ${listOf(left, 5)}.` : '';
    return `${name} would fail on ${found.base} (${withFirstError(run.summary, run.output)}).${remedy}`;
  }
  return undefined;
}
