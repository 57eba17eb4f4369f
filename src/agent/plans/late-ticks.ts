import { stepsOf } from '../../plan/items.ts';
import { UsageError } from '../../text/errors.ts';
import { tellModel, warnOnce } from '../../tools/notices.ts';
import { isDone } from '../../tools/plan/claim.ts';
import type { PlanFile } from '../../tools/plan/plan-file.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Agent } from '../agent.ts';
import { claimUnderTasks } from './claims.ts';
import { NEXT_RUN, withdrawUnprovedTicks } from './file-edits.ts';

function isEdited(file: PlanFile): boolean {
  try {
    file.refresh();
    return file.isEdited;
  } catch (error) {
    // With no run under way, the file is free to go.
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/**
 * After a run, the model is often asked to mend what failed, and may tick the file, which the next run would trust.
 * So those ticks are claimed too. True if one did not hold.
 */
export async function claimLateTicks(agent: Agent, path: string): Promise<boolean> {
  const { session } = agent;
  const plan = planOf(session);
  const file = plan.fileAt(path);
  if (plan.isRunning || !isEdited(file)) return false;
  const items = file.itemsIn(plan.current);
  const open = plan.current.tasks.flatMap(stepsOf).filter(({ status }) => status !== 'COMPLETED');
  const ticked = open.filter(({ id }) => items.get(id)?.status === 'COMPLETED');
  for (const { id } of open.filter(({ id, check }) => check !== null && items.get(id)?.check !== check)) {
    warnOnce(session, `The check of step ${id} is not the same in ${file.name} as in this session. ${NEXT_RUN}`);
  }
  file.acknowledge(plan.current);
  withdrawUnprovedTicks(session, file);
  for (const { id, status } of ticked) if (status === 'BLOCKED') plan.moveTo(id, 'TODO');

  const claims = await claimUnderTasks(
    agent,
    ticked.map(({ id }) => id),
    'run',
  );
  if (claims.length)
    tellModel(session, [`${file.name} has new ticks.`, ...claims.map(({ report }) => report)].join('\n'));
  return !claims.every(isDone);
}
