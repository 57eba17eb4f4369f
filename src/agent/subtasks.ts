import type { NodeMove } from '../../machines/node.ts';
import { findItem } from '../plan/items.ts';
import type { Plan, Task } from '../plan/model.ts';
import { activeItem } from '../plan/queries.ts';
import type { TreeNode } from '../session/tree.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Place, Session } from '../tools/context.ts';
import { idNamedIn, planArguments } from '../tools/plan/arguments.ts';

function openSubtasks(session: Session): TreeNode[] {
  return [...session.state.tree.unfinished].filter(({ kind }) => kind === 'subtask');
}

function nameOf({ title }: Task): string {
  return `Subtask(${oneLine(title)})`;
}

function move(session: Session, id: string, to: NodeMove): void {
  session.commit({ type: 'move_node', id, move: to });
}

/** The place for work on a plan task: under its subtask, which appears in the turn when it is first needed. */
export function placeUnder(turn: Place, task: Task, stepId?: string): Place {
  const { session, parent } = turn;
  let id = openSubtasks(session).find(({ taskId }) => taskId === task.id)?.id;
  if (id === undefined) {
    const name = nameOf(task);
    id = String(session.commit({ type: 'open_node', parent, kind: 'subtask', name, taskId: task.id }).seq);
    move(session, id, 'START');
  }
  return { ...turn, parent: id, stepId };
}

function itemNamedIn(plan: Plan, args: unknown): ReturnType<typeof activeItem> {
  const { data } = planArguments.safeParse(args);
  const id = data && idNamedIn(data);
  const item = id === undefined ? undefined : findItem(plan, id);
  // A subtask that has ended is not opened again for a call that will be refused.
  return item?.task.status === 'COMPLETED' ? undefined : item;
}

/**
 * Work directly under a turn hangs under whatever the plan has active, and a `plan` call under the step that it names.
 * An agent's stays under that agent.
 */
export function placeOf(place: Place, call?: { toolName: string; args: unknown }): Place {
  const { plan, turn } = place.session.state;
  if (!plan || place.parent !== turn?.node.id) return place;
  const item = (call?.toolName === 'plan' && itemNamedIn(plan, call.args)) || activeItem(plan);
  return item ? placeUnder(place, item.task, item.step?.id ?? item.task.id) : place;
}

/**
 * Lets subtasks follow their plan tasks. A failed task can still be mended, so its subtask fails only when the turn
 * ends; `ending` is what then becomes of those that are merely open.
 */
export function settleSubtasks(session: Session, ending?: 'SET_ASIDE' | 'INTERRUPT'): void {
  for (const { id, name, taskId } of openSubtasks(session)) {
    const task = session.state.plan?.tasks.find((candidate) => candidate.id === taskId);
    // A new plan gives the same ids to other tasks.
    if (!task || nameOf(task) !== name) move(session, id, 'SET_ASIDE');
    else if (task.status === 'COMPLETED') move(session, id, 'COMPLETE');
    else if (ending) move(session, id, task.status === 'FAILED' ? 'FAIL' : ending);
  }
}
