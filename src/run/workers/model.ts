import { leadAgent } from '../../agent/lead-agent.ts';
import { runLoop } from '../../agent/loop.ts';
import { tellModel } from '../../runtime/notices.ts';
import { planHooks } from '../agent-hooks.ts';
import { briefing } from './briefing.ts';
import type { Assignment, Worker } from './worker.ts';

/** Wilk's own agent, for steps in prose. With a `conversation`, it works in that one and not in the user's. */
export function modelWorker(conversation?: string): Worker {
  let briefedOn: Assignment | undefined;
  return {
    claimant: 'model',
    conversation,
    async work(assignment) {
      if (briefedOn !== assignment) tellModel(assignment.turn, briefing(assignment, !briefedOn));
      briefedOn = assignment;
      const { status, reason = '' } = await runLoop(await leadAgent(assignment.turn, planHooks));
      if (status !== 'completed') return { status: 'stopped', reason };
      return { status: 'undecided', reason: 'The model did not say that it is done.' };
    },
  };
}
