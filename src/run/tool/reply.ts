// What a model writes of the plan without its tool. Each gives true if it left a note that needs a further request.
import { Refusal } from '../../../machines/refusal.ts';
import { describePlan } from '../../plan/describe.ts';
import type { Draft } from '../../plan/draft.ts';
import { planFenceIn, readDraft } from '../../plan/markdown/read.ts';
import { matchDraft } from '../../plan/match.ts';
import type { Turn } from '../../runtime/context.ts';
import { tellModel, warn } from '../../runtime/notices.ts';
import { assignedStep } from '../../session/run.ts';
import { oneLine } from '../../text/sanitise.ts';
import { isDone } from '../attempt.ts';
import { readLateTicks } from '../file/edits.ts';
import { fileAt } from '../file/plan-file.ts';
import { claimSteps } from '../line.ts';
import { planOf } from '../session-plan.ts';
import { applyModelDraft, statusOnly } from './rules.ts';
import type { Planner } from '../planner.ts';

/** A model that repeats its fence would otherwise be answered for ever. A failed check has its own limit. */
const MOST_REFUSALS_ANSWERED = 2;

const refusals = new WeakMap<Turn['spent'], number>();

function isWorthAnswering({ spent }: Turn): boolean {
  const count = refusals.get(spent) ?? 0;
  refusals.set(spent, count + 1);
  return count < MOST_REFUSALS_ANSWERED;
}

function apply(planner: Planner, turn: Turn, draft: Draft): Promise<string[]> {
  const plan = planOf(turn.session);
  const assigned = assignedStep(turn.session.state.run, turn.conversation);
  // A fence repeats the whole plan, so in a run its other marks are passed over rather than refused.
  if (assigned) return applyModelDraft(planner, turn, statusOnly(plan, draft, assigned));
  const { tasks, steps } = matchDraft(plan, draft);
  return applyModelDraft(planner, turn, draft, tasks.size + steps.size === 0);
}

export async function applyFence(planner: Planner, turn: Turn, text: string): Promise<boolean> {
  const { session } = turn;
  const draft = readDraft(planFenceIn(text) ?? '');
  if (!draft.tasks.length) return false;
  try {
    const failures = (await claimSteps(planner, turn, await apply(planner, turn, draft), 'model')).filter(
      (result) => !isDone(result),
    );
    if (!failures.length) return false;
    tellModel(turn, [...failures.map(({ report }) => report), describePlan(session.state.plan)].join('\n\n'));
    return failures.some(({ outcome }) => outcome !== 'no_verdict') || isWorthAnswering(turn);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warn(session, `The plan in that reply was not applied. ${oneLine(error.message)}`);
    tellModel(turn, `Your plan fence was not applied. ${error.message}\n${describePlan(session.state.plan)}`);
    return isWorthAnswering(turn);
  }
}

export async function claimLateTicks(planner: Planner, turn: Turn, path: string): Promise<boolean> {
  const file = fileAt(planner, path);
  const results = await claimSteps(planner, turn, readLateTicks(turn.session, file), 'run');
  if (results.length)
    tellModel(turn, [`${file.name} has new ticks.`, ...results.map(({ report }) => report)].join('\n'));
  return !results.every(isDone);
}
