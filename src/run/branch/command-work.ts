// What a step's finished `run:` left in its worktree. In place, the files simply stay, so these do nothing.
import type { WorkContext } from '../../runtime/context.ts';
import { branchRunOf } from './branch.ts';

/**
 * Saved before the check, since a kill can catch the worktree with conflict markers, or halfway through a second run.
 * False for work that git can't commit, which its landing will report.
 */
export async function saveCommandWork(context: WorkContext, id: string): Promise<boolean> {
  const branch = branchRunOf(context);
  if (!branch) return true;
  const { worktree } = branch.slots.of(context);
  const commandWork = await worktree.snapshot().catch(() => undefined);
  if (commandWork) context.session.commit({ type: 'step_work', id, commandWork });
  return commandWork !== undefined;
}

/** Puts it back on the commit that it was made on, so that it lands as any overtaken step does. False if it is gone. */
export async function restoreCommandWork(context: WorkContext, id: string): Promise<boolean> {
  const branch = branchRunOf(context);
  if (!branch) return true;
  const { commandWork } = context.session.state.record.steps.get(id) ?? {};
  const base = commandWork && (await branch.repository.resolve(`${commandWork}^`));
  if (!commandWork || !base) return false;
  const { worktree } = branch.slots.of(context);
  if (worktree.base !== base) await branch.slots.moveTo(context, base);
  await worktree.apply(base, commandWork);
  return true;
}

/** Starts from the tip, where running the command again will redo the work. */
export async function dropCommandWork(context: WorkContext): Promise<void> {
  const branch = branchRunOf(context);
  if (!branch) return;
  branch.slots.of(context).conflicts = [];
  await branch.slots.moveTo(context, await branch.refresh());
}
