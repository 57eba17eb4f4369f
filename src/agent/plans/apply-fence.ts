import { Refusal } from '../../../machines/refusal.ts';
import { describePlan } from '../../plan/describe.ts';
import type { Draft } from '../../plan/draft.ts';
import { planFenceIn, readDraft } from '../../plan/markdown/read.ts';
import { matchDraft } from '../../plan/match.ts';
import { oneLine } from '../../text/sanitise.ts';
import { tellModel, warn } from '../../tools/notices.ts';
import { isDone } from '../../tools/plan/claim.ts';
import { applyModelDraft, statusOnly } from '../../tools/plan/model-changes.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Agent, Turn } from '../agent.ts';
import { claimUnderTasks } from './claims.ts';

/** A model that repeats its fence would otherwise be answered for ever. A failed check has its own limit. */
const MOST_REFUSALS_ANSWERED = 2;

const refusals = new WeakMap<Turn, number>();

function isWorthAnswering(turn: Turn): boolean {
  const count = refusals.get(turn) ?? 0;
  refusals.set(turn, count + 1);
  return count < MOST_REFUSALS_ANSWERED;
}

function apply(agent: Agent, draft: Draft): Promise<string[]> {
  const { current, reached } = planOf(agent.session);
  // A fence repeats the whole plan, so in a run its other marks are passed over rather than refused.
  if (reached) return applyModelDraft(agent, statusOnly(current, draft, reached));
  const { tasks, steps } = matchDraft(current, draft);
  return applyModelDraft(agent, draft, tasks.size + steps.size === 0);
}

export async function applyFence(agent: Agent, text: string): Promise<boolean> {
  const { session, turn } = agent;
  const draft = readDraft(planFenceIn(text) ?? '');
  if (!draft.tasks.length) return false;
  try {
    const claims = await claimUnderTasks(agent, await apply(agent, draft), 'model');
    const setbacks = claims.filter((claim) => !isDone(claim));
    if (!setbacks.length) return false;
    tellModel(session, [...setbacks.map(({ report }) => report), describePlan(session.state.plan)].join('\n\n'));
    return setbacks.some(({ result }) => result !== 'unchecked') || isWorthAnswering(turn);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warn(session, `The plan in that reply was not applied. ${oneLine(error.message)}`);
    tellModel(session, `Your plan fence was not applied. ${error.message}\n${describePlan(session.state.plan)}`);
    return isWorthAnswering(turn);
  }
}
