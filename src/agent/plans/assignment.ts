import type { Step } from '../../plan/model.ts';
import type { Place } from '../../tools/context.ts';
import { claimStep, isDone, type Claim } from '../../tools/plan/claim.ts';
import type { PlanFile } from '../../tools/plan/plan-file.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import type { Turn } from '../agent.ts';

/** One step of a run. The step itself can change at any `await`, so it is held by its id. */
export interface Assignment {
  turn: Turn;
  file: PlanFile;
  id: string;
  /** Where its rows go. */
  place: Place;
}

/** Why a step was not completed. */
export interface Setback {
  /** How the run ends. */
  status: 'failed' | 'stopped';
  reason: string;
  /** For the model, should the user ask it to mend this. */
  report?: string;
}

/** The step, once a check that the user's tick started has ended. An interrupt ends that check too. */
export async function afterCheck({ session }: Turn, id: string): Promise<Step | undefined> {
  const plan = planOf(session);
  while (plan.step(id)?.state === 'checking') {
    await new Promise<void>((resolve) => {
      const stop = session.onEvent(() => {
        stop();
        resolve();
      });
    });
  }
  return plan.step(id);
}

export function setbackOf(claim: Claim): Setback | undefined {
  if (isDone(claim)) return undefined;
  if (claim.result === 'unchecked') return { status: 'stopped', reason: `Its check gave no verdict (${claim.cause}).` };
  return { status: 'failed', reason: `Its check did not pass (${claim.cause}).` };
}

/** Claims the step, unless a tick has settled it meanwhile. */
export async function finish({ turn, id, place }: Assignment): Promise<Setback | undefined> {
  const step = await afterCheck(turn, id);
  if (step?.status !== 'IN_PROGRESS' && step?.status !== 'TODO') return undefined;
  const claim = await claimStep(place, step, 'run');
  const setback = setbackOf(claim);
  return setback && { ...setback, report: claim.report };
}
