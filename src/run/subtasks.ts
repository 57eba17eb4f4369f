import type { NodeMove } from '../../machines/node.ts';
import { findItem } from '../plan/items.ts';
import type { Plan, Task } from '../plan/model.ts';
import { activeItem } from '../plan/queries.ts';
import { displayTitle } from '../plan/title.ts';
import { assignedStep } from '../session/run.ts';
import type { TreeNode } from '../session/tree.ts';
import { oneLine } from '../text/sanitise.ts';
import type { WorkContext, Session } from '../runtime/context.ts';
import { idNamedIn, planArguments } from './tool/arguments.ts';

function openSubtasks(session: Session): TreeNode[] {
  return [...session.state.tree.unfinished].filter(({ kind }) => kind === 'subtask');
}

function nameOf(task: Task): string {
  return `Subtask(${oneLine(displayTitle(task))})`;
}

function move(session: Session, id: string, to: NodeMove): void {
  session.commit({ type: 'move_node', id, move: to });
}

/** The context for work on a plan task: under its subtask, which appears in the turn when it is first needed. */
export function contextUnder(turn: WorkContext, task: Task, stepId?: string): WorkContext {
  const { session, parent } = turn;
  let id = openSubtasks(session).find(({ taskId }) => taskId === task.id)?.id;
  if (id === undefined) {
    const name = nameOf(task);
    id = String(session.commit({ type: 'open_node', parent, kind: 'subtask', name, taskId: task.id }).seq);
    move(session, id, 'START');
  }
  return { ...turn, parent: id, stepId };
}

/** Work directly under a turn goes under the step's task. Work that has a node of its own stays under that. */
export function contextOfStep(context: WorkContext, id: string): WorkContext {
  const { plan, turn } = context.session.state;
  const task = context.parent === turn?.node.id ? findItem(plan, id)?.task : undefined;
  return task ? contextUnder(context, task, id) : context;
}

function itemNamedIn(plan: Plan, args: unknown): ReturnType<typeof activeItem> {
  const { data } = planArguments.safeParse(args);
  const id = data && idNamedIn(data);
  const item = id === undefined ? undefined : findItem(plan, id);
  // A subtask that has ended is not opened again for a call that will be refused.
  return item?.task.status === 'COMPLETED' ? undefined : item;
}

/**
 * Work directly under a turn hangs under its worker's step. Outside a run, a `plan` call hangs under the step that it
 * names, and other work under whatever the plan has active.
 * An agent's stays under that agent.
 */
export function contextOfCall(context: WorkContext, call?: { toolName: string; args: unknown }): WorkContext {
  const { plan, turn, run } = context.session.state;
  if (!plan || context.parent !== turn?.node.id) return context;
  const assigned = findItem(plan, assignedStep(run, context.conversation) ?? '');
  const item = assigned ?? ((call?.toolName === 'plan' && itemNamedIn(plan, call.args)) || activeItem(plan));
  if (assigned?.task.status === 'COMPLETED') return context;
  return item ? contextUnder(context, item.task, item.step?.id ?? item.task.id) : context;
}

/**
 * Lets subtasks follow their plan tasks. A failed task can still be fixed, so its subtask fails only when the turn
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
