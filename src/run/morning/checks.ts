// The checks that a landing runs.
import type { Tree } from '../../git/objects.ts';
import { planChecks, stepsLeft } from '../../plan/checks.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import { isFailure } from '../../proof/trees.ts';
import type { Session, Turn } from '../../runtime/context.ts';
import { warn } from '../../runtime/notices.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { withFirstError } from '../../workspace/output/error-lines.ts';
import { projectChecks } from '../../workspace/project-checks.ts';
import type { Branch } from '../branch/branch.ts';
import { recordResults, resultsOn } from '../branch/tip-checks.ts';
import { asFileCommand } from '../check-runner.ts';
import { standingChecksOf } from '../gates/standing.ts';
import { planOf } from '../session-plan.ts';

/** The plan's checks that are no standing checks, or for a prompt's work the project's. */
export function checksOfWhole(session: Session): string[] {
  const plan = planOf(session);
  if (!plan.source) {
    const chosen = session.invocation.settings['plan.checks'];
    return chosen.length ? chosen : projectChecks(session.project.root).map(({ command }) => command);
  }
  const standing = standingChecksOf(plan);
  return planChecks(plan).filter((command) => !standing.has(command));
}

/** Those with a commit on the branch, though a reply may have opened one again. */
function stepsToLand(session: Session): Step[] {
  return planOf(session)
    .tasks.flatMap(stepsOf)
    .filter(({ id, status }) => status === 'COMPLETED' || session.state.record.steps.get(id)?.commit);
}

/** The checks that have to pass on the branch's files, and have not been seen to on `tree`. */
export function checksDueOn(session: Session, tree?: Tree): string[] {
  const standing = stepsToLand(session).flatMap(({ status, run, check, standingChecks = [] }) =>
    status !== 'COMPLETED' && run === null && check !== null ? check : standingChecks,
  );
  const { passed } = resultsOn(session, tree);
  return [...new Set([...standing, ...checksOfWhole(session)])].filter((command) => !passed.includes(command));
}

/** Every check that a landing may run. */
export function checksToLand(session: Session): string[] {
  const own = stepsToLand(session).flatMap(({ check, standingChecks = [] }) => [check ?? [], standingChecks].flat());
  return [...new Set([...own, ...checksOfWhole(session)])];
}

/** Runs the checks of the whole on the draft, and says why it must not land. One that fails on the base too is only named. */
export async function failureOfWhole(branch: Branch, turn: Turn): Promise<string | undefined> {
  const { session, planner, store, baseCommit, tipTree, found } = branch;
  const trees = branch.treesOn(baseCommit, { context: turn, asking: (command) => asFileCommand(planner, command) });
  const { passed } = resultsOn(session, tipTree);
  for (const command of checksOfWhole(session).filter((each) => !passed.includes(each))) {
    const run = await trees.run(tipTree, command, { purpose: 'check' });
    if (run.verdict !== 'none') recordResults(branch, { [isFailure(run) ? 'failed' : 'passed']: [command] });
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
