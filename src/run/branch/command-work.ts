// What a step's finished `run:` left in its worktree. In place, the files simply stay, so these do nothing.
import type { WorkContext } from '../../runtime/context.ts';
import type { Branch } from './branch.ts';

/** Saved before the check, since a kill can catch the worktree with conflict markers, or halfway through a second run. */
export async function saveCommandWork(branch: Branch | undefined, context: WorkContext, id: string): Promise<boolean> {
  if (!branch) return true;
  const slot = branch.slots.of(context);
  const { tree, nested } = await branch.slots.capture(slot);
  if (nested.length) return false;
  context.session.commit({ type: 'step_work', id, commandWork: await branch.store.commit(tree, slot.worktree.base) });
  slot.isCaptured = true;
  return true;
}

/** Puts it back on the commit that it was made on, so that it lands as any overtaken step does. False if it is gone. */
export async function restoreCommandWork(
  branch: Branch | undefined,
  context: WorkContext,
  id: string,
): Promise<boolean> {
  if (!branch) return true;
  const { commandWork } = context.session.state.record.steps.get(id) ?? {};
  if (!commandWork || !(await branch.store.hasCommit(`${commandWork}^`))) return false;
  const base = await branch.store.parentOf(commandWork);
  const { worktree } = branch.slots.of(context);
  if (worktree.base !== base) await branch.slots.moveTo(context, base);
  await worktree.apply(base, commandWork);
  return true;
}

/** Starts from the tip, where running the command again will redo the work. */
export async function dropCommandWork(branch: Branch | undefined, context: WorkContext): Promise<void> {
  await branch?.slots.moveTo(context, await branch.refresh());
}
