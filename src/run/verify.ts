// `wilk plan verify`: are the file's ticks true?
import { isMomentary, planChecks } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import type { Ending, Turn } from '../runtime/context.ts';
import { warn } from '../runtime/notices.ts';
import { inform } from '../runtime/notices.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { loadFile } from './file/edits.ts';
import { describeWarnings } from './file/read.ts';
import type { PlanFile } from './file/plan-file.ts';
import type { Planner } from './planner.ts';
import { FolderTrees } from './targets/folder-trees.ts';
import { planOf, recordMoves } from './session-plan.ts';
import { runChecks } from '../proof/prove.ts';
import type { Asking } from './check-runner.ts';

/** Runs the plan's own checks and those of its ticked steps, each command once, and gives those steps their proof. */
export async function verifyPlan(planner: Planner, turn: Turn, file: PlanFile): Promise<Ending> {
  const { session } = turn;
  // No open step is this command's concern, not even one that the file marks as failed.
  loadFile(planner, file, { save: false, only: [] });
  for (const warning of describeWarnings(file.name, file.reading)) warn(session, warning);
  const plan = planOf(session);
  const owners = new Map<string, Step[]>();
  for (const step of plan.tasks.flatMap(stepsOf)) {
    if (step.status !== 'COMPLETED' || step.check === null || isMomentary(plan, step)) continue;
    owners.set(step.check, [...(owners.get(step.check) ?? []), step]);
  }
  for (const check of planChecks(plan)) owners.set(check, owners.get(check) ?? []);

  const faults: string[] = [];
  let isAllApproved = false;
  const all = { count: () => owners.size, approve: () => void (isAllApproved = true) };
  for (const [command, steps] of owners) {
    const whose = steps.length ? `step ${steps.map(({ id }) => id).join(', ')}` : 'the plan';
    const asking = (): Asking => ({ origin: 'plan', note: `The check of ${whose}`, isApproved: isAllApproved, all });
    const trees = new FolderTrees(turn.workspace.store.objects, {
      context: { ...turn, stepId: steps[0]?.id },
      asking,
      hasNoCheckpoint: true,
    });
    const ran = await runChecks(trees, '', [command]);
    const { verdict, summary } = 'verdict' in ran ? ran.run : { verdict: 'passed', summary: '' };
    turn.signal.throwIfAborted();
    if (verdict !== 'passed')
      faults.push(
        `The check of ${whose} ${verdict === 'failed' ? 'fails' : 'did not run'} (${summary}): ${oneLine(command, 120)}`,
      );
    for (const { id } of verdict === 'none' ? [] : steps) {
      if (verdict === 'passed') recordMoves(session, id, ['REOPEN', 'CLAIM', 'PASS']);
      else recordMoves(session, id, [], { facts: { proof: 'broken' } });
    }
  }
  if (faults.length) return { status: 'failed', reason: faults.join('\n') };
  if (!owners.size)
    return {
      status: 'failed',
      reason: `No ticked step of ${file.name} has a check, so nothing was verified. Write "check:" under a step.`,
    };
  inform(session, `${plural(owners.size, 'check')} ${owners.size > 1 ? 'hold' : 'holds'}.`);
  return { status: 'completed' };
}
