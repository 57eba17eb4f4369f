import { leadAgent } from '../../agent/lead-agent.ts';
import { runLoop } from '../../agent/loop.ts';
import { tellModel } from '../../runtime/notices.ts';
import { wholeText } from '../../text/sanitise.ts';
import { modelOf } from '../choices.ts';
import { findStep, recordStatus } from '../session-plan.ts';
import { briefing, standingOrders } from './briefing.ts';
import { cutShortBy, stoppedBy, type Assignment, type WorkEnding, type Worker } from './worker.ts';

const NOT_CLAIMED = 'The model did not say that it is done.';

async function converse({ id, turn, run }: Assignment, keepsGoing: boolean): Promise<WorkEnding> {
  const { session } = turn;
  try {
    const assigned = findStep(session, id);
    const model = assigned && (await modelOf(session, assigned));
    const ending = await runLoop(await leadAgent(turn, run.planner.hooks, model));
    const { status, reason = '', stopReason, isStuck, text } = ending;
    if (stopReason) return cutShortBy(ending);
    if (status !== 'completed')
      return isStuck && keepsGoing ? { status: 'failed', reason } : { status: 'stopped', reason, endsRun: !isStuck };
    const step = findStep(session, id);
    // A model that gives a step up says why in its reply.
    if (step?.state === 'blocked' && step.reason === undefined) recordStatus(session, id, 'BLOCKED', wholeText(text));
    return { status: 'undecided', reason: NOT_CLAIMED, said: text };
  } catch (error) {
    return stoppedBy(error, turn, keepsGoing);
  }
}

/**
 * Wilk's own agent, for steps in prose. With a `conversation`, it works in that one and not in the user's. With
 * `keepsGoing`, whatever goes wrong with the model costs only the step.
 */
export function modelWorker(conversation?: string, keepsGoing = false): Worker {
  let briefedOn: Assignment | undefined;
  return {
    claimant: 'model',
    conversation,
    async work(assignment) {
      const { turn, run } = assignment;
      if (briefedOn !== assignment) tellModel(turn, await briefing(assignment, !briefedOn));
      briefedOn = assignment;
      run.planner.orders.set(turn.conversation, () => standingOrders(assignment));
      return converse(assignment, keepsGoing).finally(() => run.planner.orders.delete(turn.conversation));
    },
  };
}
