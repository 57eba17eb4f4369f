// Keeps the branch green: a step that breaks a standing check stays off it, or is taken off again.
import type { Step } from '../../plan/model.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { warn } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Objection } from '../claim.ts';
import { baselineOf } from '../proof/baseline.ts';
import {
  describeBreak,
  inRound,
  isRedOnPurpose,
  recordBreak,
  runStandingChecks,
  standingChecksOf,
  tryStanding,
  type Break,
} from '../proof/standing.ts';
import { planOf, recordMoves } from '../session-plan.ts';
import type { Branch } from './branch.ts';
import { applyChange, markCopy, planWith, withWorkAside } from './commit.ts';
import { keyText, keysOfSteps, revertMessage, type StepCommit } from './history.ts';

export type LandedStep = StepCommit & { id: string };

/** A commit of Wilk's: a step's, or a prompt's. */
export type Revertible = Pick<StepCommit, 'commit' | 'text'> & { id?: string };

/** The steps of the plan that are on the branch, oldest first. */
export function landedSteps({ session, steps }: Branch): LandedStep[] {
  const ids = new Map([...keysOfSteps(planOf(session))].map(([id, key]) => [keyText(key), id]));
  return steps.flatMap((step) => {
    const id = ids.get(keyText(step));
    return id === undefined ? [] : { ...step, id };
  });
}

/** Adds a commit that takes another back, in a worktree whose work is safe. Gives the paths in conflict if it can't. */
export async function revertCommit(
  branch: Branch,
  context: WorkContext,
  step: Revertible,
  why: string,
): Promise<string[]> {
  const slot = branch.slots.of(context);
  for (;;) {
    await branch.slots.moveTo(context, await branch.refresh());
    const conflicts = await applyChange(
      branch,
      slot,
      step.commit,
      (await branch.repository.resolve(`${step.commit}^`)) ?? '',
    );
    if (conflicts.length) {
      await branch.slots.moveTo(context, branch.tip);
      return conflicts;
    }
    if (step.id !== undefined) await markCopy(branch, slot, planWith(planOf(context.session), step.id, false));
    if (await branch.commit(slot, await slot.worktree.capture(), revertMessage(step, why))) break;
  }
  branch.steps = branch.steps.filter(({ commit }) => commit !== step.commit);
  baselineOf(context.session).discard(context.workspace);
  await baselineOf(context.session).restart(context);
  if (step.id === undefined) return [];
  const { branch: keptAt } = await branch.slots.keepCommit(step.commit, step.id);
  context.session.commit({ type: 'step_work', id: step.id, keptAt });
  return [];
}

/** Bisects the landed steps for the one that broke a check. `tip` if it passes there, and nothing if no step is to blame. */
async function trace(
  branch: Branch,
  context: WorkContext,
  { command, steps: owners }: Break,
): Promise<LandedStep | 'tip' | undefined> {
  const landed = landedSteps(branch);
  const since = landed.findLastIndex(({ id }) => owners.some((owner) => owner.id === id));
  const later = landed.slice(since + 1);
  const suspects = later.filter((step) => step === later.at(-1) || !isRedOnPurpose(planOf(context.session), step.id));
  let found: LandedStep | 'tip' | undefined;
  await inRound(context, `Bisect(${oneLine(command, 200)})`, async (node) => {
    const passesAt = async (commit: string): Promise<boolean> => {
      await branch.slots.moveTo(node, commit);
      const { verdict } = await tryStanding(node, command, owners);
      node.signal.throwIfAborted();
      return verdict === 'passed';
    };
    if (await passesAt(branch.tip)) found = 'tip';
    else {
      let [good, bad] = [-1, suspects.length];
      while (bad - good > 1) {
        const middle = (good + bad) >> 1;
        if (await passesAt(suspects[middle]?.commit ?? '')) good = middle;
        else bad = middle;
      }
      // It may fail for a reason of the machine's, or by a commit of the user's.
      const first = suspects[bad];
      found =
        first && (await passesAt(good < 0 && since >= 0 ? (landed[since]?.commit ?? '') : `${first.commit}^`))
          ? first
          : undefined;
    }
    const summary =
      found === 'tip' ? 'It holds on the branch' : found ? `Step ${found.id} broke it` : 'No step broke it';
    return { summary, result: summary };
  });
  context.signal.throwIfAborted();
  return found;
}

/** Takes the step that broke a check off the branch. Where that can't be done, the break is only recorded. */
async function takeOff(
  branch: Branch,
  context: WorkContext,
  found: Break,
  culprit: LandedStep | undefined,
): Promise<void> {
  const reason = `broke the check of ${found.steps.map(({ id }) => id).join(', ')}, and was reverted`;
  if (!culprit || (await revertCommit(branch, context, culprit, `It ${reason}.`)).length)
    return recordBreak(context, { ...found, suspects: [culprit?.id ?? null] });
  recordMoves(context.session, culprit.id, ['REOPEN', 'FAIL'], { facts: { reason } });
  warn(context.session, `Step ${culprit.id} ${reason}.`);
}

/** Deals with the breaks that were found on a step's work. Gives an objection if that step is their cause. */
export async function guardBranch(
  branch: Branch,
  context: WorkContext,
  breaks: readonly Break[],
  step: Step,
): Promise<Objection | undefined> {
  for (const found of breaks) {
    if (!branch.isGuarded) {
      recordBreak(context, found);
      continue;
    }
    let isOwn = found.suspects.length === 1 && found.suspects[0] === step.id;
    const { tip } = branch;
    if (!isOwn) {
      await withWorkAside(branch, context, async () => {
        const culprit = await trace(branch, context, found);
        if (culprit === 'tip') isOwn = true;
        else await takeOff(branch, context, found, culprit);
      });
      await baselineOf(context.session).look(context, step.id);
    }
    const cause = `broke the check of ${found.steps.map(({ id }) => id).join(', ')}`;
    if (isOwn)
      return {
        kind: 'failed',
        cause,
        report: `Step ${step.id} is not done: it breaks an earlier step. ${describeBreak(found)}`,
      };
    // The other breaks were found on a branch that has changed now.
    if (branch.tip !== tip) break;
  }
  return undefined;
}

async function checkUntilGreen(branch: Branch, context: WorkContext): Promise<void> {
  for (let tip = ''; tip !== branch.tip && !context.signal.aborted;) {
    ({ tip } = branch);
    for (const found of await runStandingChecks(context)) {
      const culprit = branch.isGuarded ? await trace(branch, context, found) : undefined;
      if (!branch.isGuarded) recordBreak(context, found);
      else await takeOff(branch, context, found, culprit === 'tip' ? undefined : culprit);
      if (branch.tip !== tip) break;
    }
    // What the checks wrote is nobody's work.
    await branch.slots.moveTo(context, branch.tip);
  }
}

/** The last round of standing checks, on the files of the tip. */
export async function guardTip(branch: Branch, context: WorkContext): Promise<void> {
  if (!standingChecksOf(planOf(context.session)).size) return;
  const known = branch.tip;
  if ((await branch.refresh()) !== known) baselineOf(context.session).changedBy.push(null);
  await branch.slots.using(context, undefined, (inside) => checkUntilGreen(branch, inside));
}
