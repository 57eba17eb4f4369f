// Turns on a branch that are no run: a prompt, a command of the user's, an undo. The worktree stays between them.
import { Repository } from '../../git/repository.ts';
import { promptMessage } from '../../git/trailers.ts';
import type { Ending, Session, Turn } from '../../runtime/context.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { listOf, plural } from '../../text/format.ts';
import type { Planner } from '../planner.ts';
import type { Branch } from './branch.ts';
import { describeBarred, withoutSecrets } from './commit-rules.ts';
import { subjectGivenIn } from './keep-history.ts';
import { beginOn, openBranchFor } from './launch.ts';
import { subjectFor } from './subject.ts';

const WORDS_IN_NAME = 6;
const TOO_LONG = /^(.{40}).+/u;

/** `wilk/fix-the-login-test`, with a number if that is taken. */
async function branchNameForPrompt({ project, invocation, secrets }: Session, prompt: string): Promise<string> {
  const repository = await Repository.around(project.root, invocation.env, '--unattended');
  const words = secrets
    .mask(prompt)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ['prompt'];
  const wanted = `wilk/${words.slice(0, WORDS_IN_NAME).join('-').replace(TOO_LONG, '$1').replace(/-$/, '')}`;
  let name = wanted;
  for (let number = 2; await repository.branch(name); number++) name = `${wanted}-${number}`;
  return name;
}

/**
 * The session's branch, opened if it is not. One that has none yet gets one named for `prompt`. Throws a `UsageError` if
 * it can't be worked on.
 */
export async function branchOf(planner: Planner, prompt = ''): Promise<Branch> {
  const { branch: open, session } = planner;
  const { invocation, state } = session;
  const name = invocation.branch ?? state.record.branch ?? (await branchNameForPrompt(session, prompt));
  const isConfined = invocation.settings['commands.sandbox'];
  if (open?.name === name && open.checkouts.options.isConfined === isConfined) return open;
  await open?.close();
  const source = state.plan?.source;
  const branch = await openBranchFor(planner, name, {
    isConfined,
    planFile: source?.branch === name ? source.path : undefined,
  });
  try {
    await beginOn(branch, state.record.branch === name);
    await branch.readHistory();
  } catch (error) {
    await branch.close();
    throw error;
  }
  return branch;
}

async function commitTurn(branch: Branch, turn: Turn): Promise<void> {
  const { session } = turn;
  const { slots, store } = branch;
  const slot = slots.of(turn);
  const { tree: own, barred } = await slots.capture(slot);
  if (barred.length) warn(session, `Not committed: ${describeBarred(barred)}.`);
  const changes = await store.diff(slot.worktree.base, own);
  const changed = changes.map(({ path }) => path);
  if (!changed.length) return slots.keepLeftOut(slot);
  const subject =
    (await subjectGivenIn(slot)) ??
    subjectFor(session.state.turn?.node.name ?? '', changes, await branch.recentSubjects());
  const message = promptMessage(await withoutSecrets(branch, subject), session.id);
  for (;;) {
    await branch.refresh();
    const tree = await slots.merge(slot.worktree.base, own, branch.tipTree);
    if (!tree) {
      const { branch: keptAt } = (await slots.keep(turn)) ?? {};
      return warn(
        session,
        `This turn's work on ${listOf(changed, 5)} conflicts with new commits on ${branch.name}, so it is kept as ${keptAt}.`,
      );
    }
    const commit = await branch.commit(tree, message);
    if (!commit) continue;
    await slots.moveTo(turn, commit, own);
    return inform(session, `Committed ${plural(changed.length, 'file')} to ${branch.name} as ${commit.slice(0, 7)}.`);
  }
}

/** Whatever the work changes is one commit, however it ends. */
export async function turnOnBranch(
  planner: Planner,
  turn: Turn,
  work: (inside: Turn) => Promise<Ending>,
): Promise<Ending> {
  const branch = await branchOf(planner);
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
