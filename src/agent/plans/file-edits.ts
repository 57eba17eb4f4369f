import { Refusal } from '../../../machines/refusal.ts';
import { describePlan } from '../../plan/describe.ts';
import { revise } from '../../plan/revise.ts';
import { messageOf } from '../../text/errors.ts';
import type { Session } from '../../tools/context.ts';
import { inform, tellModel, warn, warnOnce } from '../../tools/notices.ts';
import type { Claim, Claimant } from '../../tools/plan/claim.ts';
import type { PlanFile } from '../../tools/plan/plan-file.ts';
import { describeDoubts } from '../../tools/plan/read-file.ts';
import { redraft } from '../../tools/plan/redraft.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Turn } from '../agent.ts';
import { claimUnderTasks } from './claims.ts';

export const NEXT_RUN = 'The next run will take the file as it stands, so look at it first.';

/** A file that is gone, or caught empty in the middle of a save, is not an edit to the plan. */
export function hasEdits(session: Session, file: PlanFile): boolean {
  try {
    file.refresh();
  } catch (error) {
    warnOnce(session, `The run goes on with the plan as it was. ${messageOf(error)}`);
    return false;
  }
  return file.isEdited && file.reading.tasks.length > 0;
}

/** The next run would take such a tick at its word, so it must not stay in the file. */
export function withdrawUnprovedTicks(session: Session, file: PlanFile): void {
  const plan = planOf(session);
  const items = file.itemsIn(plan.current);
  const open = plan.current.tasks.flatMap(({ steps }) => steps).filter(({ status }) => status !== 'COMPLETED');
  plan.save(open.filter(({ id, check }) => check !== null && items.get(id)?.status === 'COMPLETED'));
}

/** Takes in what somebody else has changed in the file. Whoever that was, a new tick runs its check. */
export async function pickUpEdits(turn: Turn, file: PlanFile, claimant: Claimant = 'run'): Promise<Claim[]> {
  const { session } = turn;
  if (!hasEdits(session, file)) return [];
  const plan = planOf(session);
  const { reading } = file;
  let ticked: string[] = [];
  try {
    ticked = await redraft(turn, file.edits(plan.current), { author: `An edit to ${file.name}` });
    inform(session, `Picked up an edit to ${file.name}.`);
    for (const doubt of describeDoubts(file.name, reading)) warnOnce(session, doubt);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warn(session, `The edit to ${file.name} changes a check, so this run goes on without it. ${NEXT_RUN}`);
  }
  file.acknowledge(plan.current, reading);
  withdrawUnprovedTicks(session, file);

  const claims = await claimUnderTasks(turn, ticked, claimant);
  tellModel(
    session,
    [`${file.name} was edited.`, ...claims.map(({ report }) => report), describePlan(plan.current)].join('\n'),
  );
  return claims;
}

/** For a run that ends with edits which it never took in. */
export function leaveFile(session: Session, file: PlanFile): void {
  if (!hasEdits(session, file)) return;
  const { current } = planOf(session);
  const { checkChanges } = revise(current, file.edits(current), Date.now());
  if (checkChanges.length) warn(session, `A check in ${file.name} was changed during the run. ${NEXT_RUN}`);
  withdrawUnprovedTicks(session, file);
}
