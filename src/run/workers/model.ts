import { leadAgent } from '../../agent/lead-agent.ts';
import { runLoop } from '../../agent/loop.ts';
import { tellModel } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import { planHooks, standingOrdersOf } from '../agent-hooks.ts';
import { checksFor } from '../claim.ts';
import { modelOf } from '../choices.ts';
import { findStep, recordStatus } from '../session-plan.ts';
import { briefing, standingOrders } from './briefing.ts';
import { stoppedBy, type Assignment, type WorkEnding, type Worker } from './worker.ts';

const NOT_CLAIMED = 'The model did not say that it is done.';

async function converse({ id, turn }: Assignment, keepsGoing: boolean): Promise<WorkEnding> {
  const { session } = turn;
  try {
    const assigned = findStep(session, id);
    const model = assigned && (await modelOf(session, assigned));
    const { status, reason = '', isStuck, text } = await runLoop(await leadAgent(turn, planHooks, model));
    if (status !== 'completed')
      return isStuck && keepsGoing ? { status: 'failed', reason } : { status: 'stopped', reason, endsRun: !isStuck };
    const step = findStep(session, id);
    // A model that gives a step up says why in its reply.
    if (step?.state === 'blocked' && step.reason === undefined) recordStatus(session, id, 'BLOCKED', oneLine(text));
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
      const { id, turn } = assignment;
      const { session } = turn;
      if (briefedOn !== assignment) tellModel(turn, briefing(assignment, !briefedOn));
      briefedOn = assignment;
      standingOrdersOf(session).set(turn.conversation, () => standingOrders(assignment));
      try {
        const ended = await converse(assignment, keepsGoing);
        const isUnclaimed =
          ended.status === 'undecided' &&
          findStep(session, id)?.status === 'IN_PROGRESS' &&
          !checksFor(session, id).length;
        if (!isUnclaimed || !session.invocation.unattended) return ended;
        tellModel(
          turn,
          `Step ${id} is still open, and nobody is there to answer you. Finish it and complete it in the plan, or mark it BLOCKED with the reason.`,
        );
        return await converse(assignment, keepsGoing);
      } finally {
        standingOrdersOf(session).delete(turn.conversation);
      }
    },
  };
}
