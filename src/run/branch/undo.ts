// Taking a step or a prompt's commit back, by new commits.
import type { IntentOf, IntentResult } from '../../protocol/intents.ts';
import type { Ending, Turn } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { logOf } from '../../git/log.ts';
import { trailersIn, withoutReverted } from '../../git/trailers.ts';
import { standingChecksOf } from '../gates/standing.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { readBranch } from '../morning/session-branch.ts';
import type { Branch } from './branch.ts';
import { guardTip, landedSteps, revertCommit, type Revertible } from './guard.ts';
import { followBranch, recordLanded } from './landed.ts';
import { branchOf } from './prompt-turn.ts';
import type { Planner } from '../planner.ts';

/** Newest first: every commit of the step with this id, or with none the newest that stands of a step or a prompt. */
async function toRevert(branch: Branch, id?: string): Promise<[Revertible, ...Revertible[]]> {
  const { repository, tip, baseCommit, name } = branch;
  const steps = landedSteps(branch);
  const ofWilk = withoutReverted(await logOf(repository, [tip, `^${baseCommit}`])).flatMap(
    ({ commit, subject, message }): Revertible | [] =>
      steps.find((step) => step.commit === commit) ??
      (trailersIn(message, 'Session').length ? { commit, subject } : []),
  );
  const [newest, ...older] = id === undefined ? ofWilk.slice(-1) : ofWilk.filter((each) => each.id === id).reverse();
  if (newest) return [newest, ...older];
  throw new UsageError(
    id === undefined
      ? `${name} has no commit of Wilk's to undo.`
      : `Step ${oneLine(id, 40)} is not on ${name}, or has been merged.`,
  );
}

function nameOf(branch: Branch, [{ id, key, subject }, ...older]: [Revertible, ...Revertible[]]): string {
  if (id === undefined) return `"${subject}"`;
  const isWhole = branch.steps.filter((step) => step.key === key).length === older.length + 1;
  return `${isWhole ? '' : 'the last change to '}step ${id}`;
}

async function revert(turn: Turn, branch: Branch, targets: [Revertible, ...Revertible[]]): Promise<Ending> {
  const { session } = turn;
  const [{ id }] = targets;
  const name = nameOf(branch, targets);
  await branch.beginDraft(branch.baseCommit, branch.tip);
  for (const target of targets) {
    const conflicts = await revertCommit(branch, turn, target, 'The user took it back.');
    if (!conflicts.length) continue;
    await branch.endDraft(false);
    await followBranch(branch);
    return {
      status: 'failed',
      reason: `Later work builds on ${name} in ${listOf(conflicts, 5)}, so it can't be reverted alone. Undo that first.`,
    };
  }
  await branch.endDraft(true);
  const earlier = landedSteps(branch).findLast((step) => step.id === id);
  if (earlier) await recordLanded(branch, earlier);
  else if (id !== undefined && findStep(session, id)?.state !== 'todo') recordMoves(session, id, ['REOPEN']);
  inform(session, `Reverted ${name} on ${branch.name}.`);
  // The preview named these, so the yes covers them.
  for (const command of standingChecksOf(planOf(session)).keys()) branch.planner.approved.add(command);
  await guardTip(branch, turn, false);
  return { status: 'completed' };
}

/** Previews a revert, or gives the work of the turn that makes it. */
export async function undoOnBranch(
  planner: Planner,
  { toStep, apply, previewed }: IntentOf<'undo'>,
): Promise<IntentResult | ((turn: Turn) => Promise<Ending>)> {
  const { session } = planner;
  const { name, merge, exists } = await readBranch(session);
  // Opening it would start it afresh.
  if (merge === 'merged' || !exists)
    throw new UsageError(
      `${name} has been ${merge ? 'merged. Use "git revert", or ask for a change with "wilk reply"' : 'deleted'}.`,
    );
  // The checks run code that a model wrote, so they stay as confined as they were.
  if (session.state.record.wasConfined) session.changeSettings({ 'commands.sandbox': true });
  const branch = await branchOf(planner);
  try {
    const targets = await toRevert(branch, toStep);
    const [target] = targets;
    if (previewed && previewed.history !== target.commit)
      throw new Error(`${branch.name} has moved on since that preview, so nothing was changed.`);
    if (apply) return (turn) => revert(turn, branch, targets).finally(() => branch.close());
    const { files } = await branch.store.countCommits(
      targets.map(({ commit }) => commit),
      branch.plan,
    );
    const checks = [...standingChecksOf(planOf(session))].filter(([, steps]) =>
      steps.some(({ id }) => id !== target.id),
    );
    const text = [
      `Revert ${nameOf(branch, targets)}${target.id === undefined ? '' : ` "${target.subject}"`} on ${branch.name}, by a new commit.`,
      ...(files.length ? [`Files: ${listOf(files, 10)}`] : []),
      ...(checks.length
        ? [
            `Then run again: ${listOf(
              checks.map(([command]) => oneLine(command, 80)),
              10,
            )}`,
          ]
        : []),
    ];
    await branch.close();
    return { text: text.join('\n'), previewed: { history: target.commit, files: [] } };
  } catch (error) {
    await branch.close();
    throw error;
  }
}
