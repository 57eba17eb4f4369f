// `wilk land`. Each move is one step of git's, and each state between two is one that landing again carries on from:
//
//   a draft on the base ─▶ the branch ─▶ the base ─▶ kept work, the branch and its folder go
import { fastForward } from '../../git/fast-forward.ts';
import { stepsOf } from '../../plan/items.ts';
import type { IntentOf, IntentResult } from '../../protocol/intents.ts';
import type { Ending, Session, Turn } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { listOf, plural } from '../../text/format.ts';
import type { Branch } from '../branch/branch.ts';
import { toldOfReply } from '../branch/reopening.ts';
import type { Planner } from '../planner.ts';
import { planOf } from '../session-plan.ts';
import { inheritFlags } from './inherit.ts';
import { describePullRequest, landByPullRequest, whyNoPullRequest } from './land-pr.ts';
import { prepareBranch, withBranch } from './prepare.ts';
import { describeLanding, describeLeft, stepsInTheWay, whatHoldsBack, whyNotLandable } from './preview.ts';
import { readBranch } from './session-branch.ts';

/** The steps that are not done, or whose last change is not. Their kept work stays. */
const openSteps = (session: Session): Set<string> =>
  new Set(
    planOf(session)
      .tasks.flatMap(stepsOf)
      .flatMap(({ id, status, reason }) =>
        status === 'FAILED' || status === 'BLOCKED' || (status !== 'COMPLETED' && reason) ? id : [],
      ),
  );

/** For a branch whose work its base has. A kept branch that the user has changed, or has checked out, stays. */
async function cleanUp(branch: Branch, unsettled: ReadonlySet<string>): Promise<void> {
  const { session, repository, name, slots, found } = branch;
  await slots.close();
  const keptBy = (isDone: boolean): string[] =>
    planOf(session)
      .tasks.flatMap(stepsOf)
      .filter(({ id, status }) => (status === 'COMPLETED' && !unsettled.has(id)) === isDone)
      .flatMap(({ id }) => {
        const { keptAt = [], allKept = [] } = session.state.record.steps.get(id) ?? {};
        return allKept.concat(keptAt);
      });
  const staying = keptBy(false);
  for (const kept of new Set(keptBy(true).filter((each) => !staying.includes(each)))) {
    const { tip, checkedOutIn } = (await repository.branch(kept)) ?? {};
    const format = '--format=%T %(trailers:key=Wilk-Kept,valueonly)';
    const [tree, asKept] = tip ? (await repository.git(['log', '-1', format, tip, '--'])).split(/\s/) : [];
    if (tip && !checkedOutIn && tree === asKept) await repository.deleteBranch(kept, tip);
  }
  const tip = found.merge === 'merged' ? found.tip : branch.tip;
  if (found.exists && tip) await repository.deleteBranch(name, tip);
  await branch.close({ isComplete: true });
}

async function land(planner: Planner, turn: Turn): Promise<Ending> {
  const { session } = planner;
  const seen = await readBranch(session);
  const held = await whatHoldsBack(session, seen);
  if (held) return { status: 'stopped', reason: `Nothing has moved. ${held}` };
  const [unsettled, left] = [openSteps(session), describeLeft(session, seen.steps)];
  return withBranch(planner, async (branch) => {
    const { repository, name, found } = branch;
    const { base = 'HEAD', baseCommit } = found;
    if (found.merge === 'merged') {
      // By this the next run can tell that the branch was merged, once it is gone.
      session.commit({ type: 'branch_work', tip: found.tip });
      await cleanUp(branch, unsettled);
      inform(session, `${base} has the work of ${name}, which is removed. It was at ${found.tip?.slice(0, 7)}.`);
      return { status: 'completed', isHandedOver: true };
    }
    const unprepared = await prepareBranch(branch, turn);
    if (unprepared) return unprepared;
    turn.signal.throwIfAborted();
    const obstacle = stepsInTheWay(session, branch) ?? (await fastForward(repository, base, baseCommit, branch.tip));
    if (obstacle) return { status: 'stopped', reason: `Nothing was landed. ${obstacle}` };
    const count = Number(await repository.git(['rev-list', '--count', `${baseCommit}..${branch.tip}`]));
    const manifests = await branch.checkouts.packages.changedManifests(branch.tip);
    await cleanUp(branch, unsettled);
    const lines = [
      `Landed ${plural(count, 'commit')} on ${base}, which is now at ${branch.tip.slice(0, 7)}.`,
      manifests.length > 0 &&
        `Install the packages again, since ${listOf(manifests, 3)} changed. Runs use the packages that you have installed.`,
      ...left,
    ];
    inform(session, lines.filter(Boolean).join('\n'));
    return { status: 'completed', isHandedOver: true };
  });
}

/** Previews a landing, or gives the work of the turn that makes it. */
export async function prepareLanding(
  planner: Planner,
  { apply, previewed, pr }: IntentOf<'land'>,
): Promise<IntentResult | ((turn: Turn) => Promise<Ending>)> {
  const { session } = planner;
  const branch = await readBranch(session);
  const history = `${branch.tip} ${branch.base}`;
  if (previewed && previewed.history !== history)
    throw new Error(`${branch.name} has moved on since that preview, so nothing was changed.`);
  if (apply) {
    inheritFlags(session);
    return (turn) => (pr ? landByPullRequest : land)(planner, turn);
  }
  const held = pr ? whyNoPullRequest(branch) : await whatHoldsBack(session, branch);
  if (held) return { text: branch.merge && !pr ? `${branch.name} can't land yet.\n${held}` : held, isHeld: true };
  const text = pr ? await describePullRequest(session, branch) : describeLanding(session, branch);
  // With the branch gone, there is nothing to agree to.
  return { text, previewed: branch.exists ? { history, files: [] } : undefined };
}

/** For a reply to the step that a landing was stuck on: the branch is put on its base again, and its worker has the words. */
export async function retryOnBase(planner: Planner, turn: Turn, words: ReadonlyMap<string, string>): Promise<Ending> {
  const { session } = planner;
  const { reason } = session.state.record.onBranch.stuck ?? {};
  const told = new Map([...words].map(([id, said]) => [id, toldOfReply(said, { status: 'FAILED', reason })]));
  const unfit = whyNotLandable(await readBranch(session));
  if (unfit) return { status: 'stopped', reason: unfit };
  return withBranch(planner, async (branch) => {
    const unprepared = await prepareBranch(branch, turn, told);
    if (!unprepared) inform(session, `${branch.name} is now on top of ${branch.found.base}. "wilk land" lands it.`);
    return unprepared ?? { status: 'completed' };
  });
}
