// Turns on a branch that are no run: a prompt, a command of the user's, an undo. The worktree stays between them.
import type { Ending, Session, Turn } from '../../runtime/context.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import { listOf, plural } from '../../text/format.ts';
import { openBranchOf, type Branch } from './branch.ts';
import { withWorkAside } from './commit.ts';
import { beginOn, openBranchFor } from './launch.ts';

const SUBJECT_LENGTH = 72;

/** The session's branch, opened if it is not. Throws a `UsageError` if it can't be worked on. */
export async function branchOf(session: Session): Promise<Branch> {
  const { invocation, state } = session;
  const name = invocation.branch ?? state.record.branch ?? '';
  const { branch: open } = openBranchOf(session);
  if (open?.name === name) return open;
  await open?.close();
  const source = state.plan?.source;
  const branch = await openBranchFor(session, name, source?.branch === name ? source.path : undefined);
  try {
    await beginOn(branch, state.record.branch === name);
  } catch (error) {
    await branch.close();
    throw error;
  }
  return branch;
}

async function commitTurn(branch: Branch, turn: Turn): Promise<void> {
  const { session } = turn;
  const slot = branch.slots.of(turn);
  const { worktree } = slot;
  const message = `${oneLine(session.state.turn?.node.name ?? '', SUBJECT_LENGTH)}\n\nWilk-Session: ${session.id}`;
  for (;;) {
    if ((await branch.refresh()) !== worktree.base) await withWorkAside(branch, turn);
    if (slot.conflicts.length) {
      const paths = listOf(slot.conflicts, 5);
      return warn(
        session,
        `This turn's work conflicts with new commits on ${branch.name} (${paths}), so it is kept as ${(await branch.slots.keep(turn))?.branch}.`,
      );
    }
    const tree = await worktree.capture();
    const { files } = await branch.repository.diffStat(worktree.base, tree);
    if (!files.length) return;
    const commit = await branch.commit(slot, tree, message);
    if (!commit) continue;
    await branch.slots.shareDependencies(slot, files);
    return inform(session, `Committed ${plural(files.length, 'file')} to ${branch.name} as ${commit.slice(0, 7)}.`);
  }
}

/** Whatever the work changes is one commit, however it ends. */
export async function turnOnBranch(turn: Turn, work: (inside: Turn) => Promise<Ending>): Promise<Ending> {
  const branch = await branchOf(turn.session);
  await branch.refresh();
  await branch.slots.provide(turn, 1);
  return branch.slots.using(turn, undefined, async (inside) => {
    try {
      return await work(inside);
    } finally {
      await commitTurn(branch, { ...inside, signal: new AbortController().signal });
    }
  });
}
