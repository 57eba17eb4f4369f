// How a turn ended. The engine records this once, and the exit code, the closing line and the report all follow from it.
import { stepsLeft, wantsALook } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Proof } from '../plan/model.ts';
import type { TurnFacts } from '../protocol/events.ts';
import { listOf } from '../text/format.ts';
import type { SessionState } from './state.ts';

const STEPS_NAMED = 12;

export interface TurnOutcome extends TurnFacts {
  status: 'completed' | 'failed' | 'stopped';
}

/** `ended` is what the turn's work said of itself. A failed step comes first, and then one that needs a person. */
export function outcomeOf(state: SessionState, ended: TurnOutcome, isHandedOver = false): TurnOutcome {
  const { plan = { tasks: [] }, turn, mode } = state;
  const left = stepsLeft(plan);
  const failed = left.filter(({ status }) => status === 'FAILED');
  const withProof = (wanted: Proof): string[] | undefined => {
    const ids = plan.tasks
      .flatMap(stepsOf)
      .flatMap((step) => (step.proof === wanted && wantsALook(step) ? step.id : []));
    return ids.length ? ids : undefined;
  };
  const unproved = {
    brokenSteps: withProof('broken'),
    testsChangedSteps: withProof('tests_changed'),
    doubtedSteps: withProof('doubted'),
  };
  const outcome = { ...ended, openSteps: left.length - failed.length, failedSteps: failed.length, ...unproved };
  if (ended.status !== 'completed' || isHandedOver) return outcome;
  // A step that failed in an earlier turn does not fail a turn that left the plan alone.
  if (failed.length && turn?.touchedPlan) return { ...outcome, status: 'failed' };
  const ids = Object.values(unproved).flatMap((some) => some ?? []);
  if (!ids.length || !(state.isRunTurn || mode?.unattended)) return outcome;
  return { ...outcome, status: 'stopped', reason: `Done, but not proved: ${listOf(ids, STEPS_NAMED)}.` };
}
