// The first half of a landing: the branch is put on top of its base, and proved. No branch of the user's moves.
import { newestByKey } from '../../git/trailers.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import type { Ending, Turn } from '../../runtime/context.ts';
import type { Branch } from '../branch/branch.ts';
import { guardTip, landedSteps } from '../branch/guard.ts';
import { followBranch, recordLanded } from '../branch/landed.ts';
import { beginOn, openBranchFor } from '../branch/launch.ts';
import { resultsOn } from '../branch/tip-checks.ts';
import { standingChecksOf } from '../gates/standing.ts';
import type { Planner } from '../planner.ts';
import { planOf } from '../session-plan.ts';
import { checksToLand, failureOfWhole } from './checks.ts';
import { NotLanded } from './not-landed.ts';
import { Restack } from './restack.ts';
import { rework } from './rework.ts';
import { readBranch, ticksPlan } from './session-branch.ts';

/** Holds the session's branch for as long as `work` takes. One that has been merged is left as it is. */
export async function withBranch(planner: Planner, work: (branch: Branch) => Promise<Ending>): Promise<Ending> {
  const { session } = planner;
  const { name, commits, steps } = await readBranch(session);
  const { source } = planOf(session);
  await planner.branch?.close();
  const branch = await openBranchFor(planner, name, {
    isConfined: session.invocation.settings['commands.sandbox'],
    planFile: source?.branch === name ? source.path : undefined,
    marksPlan: ticksPlan(commits, steps),
    commands: checksToLand(session),
  });
  branch.checkouts.build = source?.build;
  try {
    if (branch.found.merge === 'merged') await branch.beginDraft(branch.baseCommit);
    else {
      await beginOn(branch, true);
      await branch.readHistory();
      await followBranch(branch);
    }
    return await work(branch);
  } finally {
    await branch.close();
  }
}

/** Runs the standing checks on the draft, unless they have passed on the same files. A worker mends what fails. */
async function proveDraft(branch: Branch, turn: Turn, told: ReadonlyMap<string, string[]>): Promise<void> {
  const { session, planner, found } = branch;
  const isProved = (): boolean => {
    const passed = new Set(resultsOn(session, branch.tipTree).passed);
    return [...standingChecksOf(planOf(session)).keys()].every((command) => passed.has(command));
  };
  const mended = new Set<string>();
  for (;;) {
    // A worker's turn may have excused a check.
    planner.standing.lastRuns.clear();
    if (!isProved()) await guardTip(branch, turn, false);
    turn.signal.throwIfAborted();
    const broken = planOf(session)
      .tasks.flatMap(stepsOf)
      .find(({ proof }) => proof === 'broken');
    if (!broken && isProved()) return;
    if (!broken) throw new NotLanded('stopped', 'A check gave no verdict.');
    const { id } = broken;
    if (mended.has(id)) throw new NotLanded('failed', 'Its check fails again, after the work on another step.', id);
    mended.add(id);
    const why = `You have done this step, and its work is in the files. With all that is now on ${found.base} and ${found.name}, its check fails. Mend that, and change nothing else.`;
    await rework(branch, turn, id, { told: [why, ...(told.get(id) ?? [])] });
  }
}

/**
 * Makes the branch one that its base can be fast-forwarded to, in one move at the end. Gives the turn's ending if it
 * can't, and then the branch is as it was. `told` is for the workers of some steps, by id.
 */
export async function prepareBranch(
  branch: Branch,
  turn: Turn,
  told = new Map<string, string[]>(),
): Promise<Ending | undefined> {
  const { session, planner, found } = branch;
  const before = new Map<string, Step>(
    planOf(session)
      .tasks.flatMap(stepsOf)
      .map((step) => [step.id, step]),
  );
  const { provedTree = '', passed = [], failed = [] } = session.state.record.onBranch;
  // The preview named these, so the yes covers them.
  for (const command of checksToLand(session)) planner.approved.add(command);
  planner.standing.lastRuns.clear();
  try {
    await new Restack(branch, turn, told).run();
    await proveDraft(branch, turn, told);
    const failure = await failureOfWhole(branch, turn);
    if (failure) throw new NotLanded('failed', failure);
    await branch.endDraft(true);
    session.commit({ type: 'branch_work', stuck: null, start: found.baseCommit });
    return undefined;
  } catch (error) {
    await branch.endDraft(false);
    // What was learnt of the draft says nothing of the branch, unless they have the same files.
    if (session.state.record.onBranch.provedTree !== branch.tipTree)
      session.commit({ type: 'branch_work', provedTree, passed, failed });
    for (const step of newestByKey(landedSteps(branch)).values()) await recordLanded(branch, step, before.get(step.id));
    if (!(error instanceof NotLanded)) throw error;
    if (error.id === undefined) return { status: error.status, reason: `Nothing has moved. ${error.message}` };
    const { id, message: reason } = error;
    session.commit({ type: 'branch_work', stuck: { id, reason } });
    return {
      status: 'failed',
      reason: `Step ${id} doesn't hold on top of ${found.base}, so nothing has moved: ${reason}\nTell its worker what to do: wilk reply ${id} "…"`,
    };
  }
}
