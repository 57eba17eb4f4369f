import type { WorkContext } from '../../runtime/context.ts';
import type { Target } from '../candidate.ts';
import type { Planner } from '../planner.ts';
import { InPlace } from './in-place.ts';

export function placeOf(planner: Planner, { workspace }: Pick<WorkContext, 'workspace'>): InPlace {
  const place = planner.places.get(workspace) ?? new InPlace(planner, workspace);
  planner.places.set(workspace, place);
  return place;
}

/** The steps of a plan file that runs on a branch land there. Any other step stays in the folder that it is done in. */
export function targetFor(planner: Planner, context: WorkContext): Target {
  const isOfFile = context.workspace.worktree && planner.session.state.plan?.source;
  return (isOfFile && planner.branch?.target) || placeOf(planner, context);
}
