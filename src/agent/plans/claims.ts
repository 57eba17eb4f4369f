import { findItem } from '../../plan/items.ts';
import type { Place } from '../../tools/context.ts';
import { claimSteps, type Claim, type Claimant } from '../../tools/plan/claim.ts';
import { placeUnder } from '../subtasks.ts';

/** For claims that no call made: each check's row goes under its own task. */
export async function claimUnderTasks(turn: Place, ids: readonly string[], claimant: Claimant): Promise<Claim[]> {
  const claims: Claim[] = [];
  for (const id of ids) {
    const task = findItem(turn.session.state.plan, id)?.task;
    if (task) claims.push(...(await claimSteps(placeUnder(turn, task, id), [id], claimant)));
  }
  return claims;
}
