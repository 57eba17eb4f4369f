import { Refusal } from '../../machines/refusal.ts';
import type { StepMove } from '../../machines/step.ts';
import { isSkipped } from './checks.ts';
import type { Draft } from './draft.ts';
import { findItem, firstOpen, stepsOf, withItem, type TaskHead } from './items.ts';
import { loadPlan } from './load.ts';
import type { Plan, PlanSource, Step, StepFacts } from './model.ts';
import { moved, withSteps, type Stamp } from './moves.ts';
import { describeCheckChanges, revise } from './revise.ts';

export interface MoveDetails {
  /** The step's own check as it ran, which the user may have edited at its prompt. */
  check?: string;
  /** Whether a check applies, for a step that may have none of its own. */
  hasCheck?: boolean;
  facts?: StepFacts;
}

/** A change that is asked of a plan. It names moves and drafts, and never a resulting status. */
export type PlanProposal =
  | { type: 'load_plan'; draft: Draft; source?: PlanSource; range?: string }
  /** `approved` is what the user said yes to, if the draft changes checks. */
  | { type: 'revise_plan'; draft: Draft; afresh?: boolean; approved?: string }
  | ({ type: 'move_step'; id: string; moves: readonly StepMove[] } & MoveDetails)
  /** Gives a plan from a file what its rehearsal found in the project. */
  | { type: 'adopt_checks'; found: Pick<PlanSource, 'projectChecks' | 'build'> }
  /** Shows steps as blocked by another: each one's id, with the id of the step that it waits for. */
  | { type: 'hold_steps'; causes: Record<string, string> };

export type PlanChange = { type: 'plan'; plan: Plan } | { type: 'plan_item'; task: TaskHead; step?: Step };

function moveEach(
  plan: Plan,
  move: StepMove,
  applies: (step: Step) => boolean,
  stamp: Stamp,
  factsOf?: (step: Step) => StepFacts,
): PlanChange {
  const tasks = plan.tasks.map((task) => {
    const before = stepsOf(task);
    const steps = before.map((step) => (applies(step) ? { ...moved(step, [move], stamp), ...factsOf?.(step) } : step));
    return steps.some((step, index) => step !== before[index]) ? withSteps(task, steps, stamp) : task;
  });
  return { type: 'plan', plan: { ...plan, tasks } };
}

function moveOne(plan: Plan, proposal: PlanProposal & { type: 'move_step' }, stamp: Stamp): PlanChange {
  const { id, moves, check, hasCheck, facts } = proposal;
  const item = findItem(plan, id);
  if (!item) throw new Refusal(`There is no step ${id}.`);
  const step = { ...moved({ ...item.step, check: check ?? item.step.check }, moves, stamp, hasCheck), ...facts };
  const steps = stepsOf(item.task).map((other) => (other.id === id ? step : other));
  const { steps: _steps, ...task } = withSteps(item.task, steps, stamp);

  const next = withItem(plan, task, step);
  const isFreed = firstOpen(next, (open) => !isSkipped(next, open))?.step.state === 'held';
  if (isFreed) return moveEach(next, 'REOPEN', ({ state }) => state === 'held', stamp);
  return { type: 'plan_item', task, step: id === task.id ? undefined : step };
}

/** The one way that a plan changes. Throws a `Refusal` for what the machines don't allow. */
export function applyProposal(plan: Plan | undefined, proposal: PlanProposal, time: number): PlanChange {
  if (proposal.type === 'load_plan') {
    const { draft, source, range } = proposal;
    return { type: 'plan', plan: { ...loadPlan(draft, time), ...(source && { source }), ...(range && { range }) } };
  }
  if (proposal.type === 'revise_plan') {
    const revision = revise(plan, proposal.draft, time, proposal.afresh);
    if (revision.checkChanges.length && describeCheckChanges(revision.checkChanges) !== proposal.approved) {
      throw new Refusal("That changes or removes a check, which needs the user's approval.");
    }
    return { type: 'plan', plan: revision.plan };
  }
  if (!plan) throw new Refusal('There is no plan.');
  if (proposal.type === 'adopt_checks')
    return {
      type: 'plan',
      plan: { ...plan, source: plan.source && { ...plan.source, ...proposal.found } },
    };
  const stamp = { time, tick: plan.tick };
  if (proposal.type === 'move_step') return moveOne(plan, proposal, stamp);
  const { causes } = proposal;
  return moveEach(
    plan,
    'HOLD',
    ({ id, state }) => (state === 'todo' || state === 'doing') && id in causes,
    stamp,
    ({ id }) => ({ reason: `waits for ${causes[id]}` }),
  );
}
