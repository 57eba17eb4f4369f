// One round of standing checks, in one node.
import type { Step } from '../../plan/model.ts';
import { tryEarlierTests } from '../../proof/prove.ts';
import { isFailure, type CheckRun } from '../../proof/trees.ts';
import { withCheckpoint } from '../../runtime/checkpoints.ts';
import type { NodeContext, WorkContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { warnOnce } from '../../runtime/notices.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { plural } from '../../text/format.ts';
import type { Checkable } from '../candidate.ts';
import type { Planner } from '../planner.ts';
import { planOf } from '../session-plan.ts';
import { failsByAddedTests, mayExcuse } from './added-tests.ts';
import { warnOfFlaky } from './blame.ts';

const OUTPUT_BYTES_SHOWN = 8000;

/** Each standing command, with the steps that it proves. */
export type StandingChecks = Map<string, Step[]>;

/** Runs `work` in one node. In the user's folder, one checkpoint goes around all its commands. */
export function inRound(
  context: WorkContext,
  name: string,
  work: (node: NodeContext) => Promise<Outcome>,
  isInPlace = false,
): Promise<Outcome> {
  return runNode(context, { kind: 'operation', name }, (node) => {
    node.start();
    return isInPlace ? withCheckpoint(node, () => work(node)) : work(node);
  });
}

/** Runs one standing check on the head, a second time if it fails, and then with the tests as they stood. */
export async function tryStanding(
  planner: Planner,
  node: NodeContext,
  files: Checkable,
  command: string,
): Promise<CheckRun> {
  const { session } = node;
  const last = planner.standing.lastRuns.get(command);
  // On a branch, a check that an earlier session proved has not been approved in this one.
  let isApproved = last !== undefined || planner.approved.has(command) || !planner.branch;
  const trees = files.treesFor({
    context: node,
    node,
    asking: () => ({ origin: 'plan', isApproved, note: 'The check of an earlier step' }),
  });
  const startedAt = performance.now();
  const timed = (run: CheckRun): CheckRun => ({ ...run, command, ms: performance.now() - startedAt });
  let run = await trees.run(files.head, command, { purpose: 'check' });
  // What goes into the user's own branch has no later step to make it green.
  if (planner.run && mayExcuse(planOf(session), command, files) && (await failsByAddedTests(trees, files, run)))
    return timed({ ...run, verdict: 'passed' });
  if (run.verdict === 'failed' && last?.hasPassed !== false) {
    isApproved = true;
    run = await trees.run(files.head, run.command, { purpose: 'check' });
    if (run.verdict === 'passed') warnOfFlaky(session, command);
  }
  const changed = run.verdict === 'passed' && (await tryEarlierTests(trees, files, run, last?.moment)).changed;
  if (!changed) return timed(run);
  const paths = changed.paths.join(', ');
  if (changed.run)
    return timed({
      ...changed.run,
      output: `It passes only with ${paths} changed. As they stood:\n${changed.run.output}`,
    });
  warnOnce(session, `The standing checks were not tried with ${paths} as they stood: no copy of them was kept.`);
  return timed(run);
}

function outcomeOf(runs: readonly CheckRun[], total: number): Outcome {
  const outcome = (status: Outcome['status'], summary: string, lines: string[]): Outcome => ({
    status,
    summary,
    result: withoutMiddle(lines.join('\n'), OUTPUT_BYTES_SHOWN),
    view: 'output',
  });
  const failures = runs.filter(isFailure).map(({ command, output }) => `$ ${command}\n${output}`);
  const commands = runs.map(({ command }) => `$ ${command}`);
  if (failures.length) return outcome('failed', `${failures.length} of ${total} fail`, failures);
  if (runs.length < total) return outcome('interrupted', `${runs.length} of ${total} run`, commands);
  return outcome('completed', `${plural(total, 'check')} ${total === 1 ? 'holds' : 'hold'}`, commands);
}

/** Runs these checks in turn, until one gives no verdict. */
export async function runRound(
  planner: Planner,
  context: WorkContext,
  files: Checkable,
  commands: readonly string[],
): Promise<CheckRun[]> {
  const runs: CheckRun[] = [];
  if (!commands.length || context.signal.aborted) return runs;
  await inRound(
    context,
    'Standing checks',
    async (node) => {
      const showProgress = (): void => node.progress({ current: runs.length, total: commands.length, unit: 'checks' });
      showProgress();
      for (const command of commands) {
        const run = await tryStanding(planner, node, files, command);
        if (run.verdict === 'none') break;
        runs.push(run);
        showProgress();
      }
      return outcomeOf(runs, commands.length);
    },
    files.isInPlace,
  );
  return runs;
}
