// `wilk plan verify`: are the file's ticks true?
import { isMomentary, planChecks } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import type { Ending, Turn } from '../runtime/context.ts';
import { inform } from '../runtime/notices.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { loadFile } from './file/edits.ts';
import type { PlanFile } from './file/plan-file.ts';
import { runCheck } from './proof/run-check.ts';
import { planOf, recordMoves } from './session-plan.ts';

/** Runs the plan's own checks and those of its ticked steps, each command once, and gives those steps their proof. */
export async function verifyPlan(turn: Turn, file: PlanFile): Promise<Ending> {
  const { session } = turn;
  loadFile(session, file, { save: false });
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
    const request = {
      command,
      origin: 'plan',
      note: `The check of ${whose}`,
      checkpoint: false,
      isApproved: isAllApproved,
      all,
    } as const;
    const { verdict, summary } = await runCheck({ ...turn, stepId: steps[0]?.id }, 'check', request);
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
  inform(
    session,
    owners.size
      ? `${plural(owners.size, 'check')} ${owners.size > 1 ? 'hold' : 'holds'}.`
      : `No ticked step of ${file.name} has a check, so nothing was run.`,
  );
  return { status: 'completed' };
}
