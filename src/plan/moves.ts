import { Refusal } from '../../machines/refusal.ts';
import { moveStep, type StepMove } from '../../machines/step.ts';
import { factsOf, withoutFacts } from './items.ts';
import { markerFor, statusOfMarker } from './markers.ts';
import type { PlanStatus, Step, StepFacts, StepState, Task } from './model.ts';
import { withTraits } from './traits.ts';

/** What every change is made with: its time, and the plan's own style of tick. */
export interface Stamp {
  time: number;
  tick?: string;
}

const STATES: Record<StepState, { status: PlanStatus; words: string }> = {
  todo: { status: 'TODO', words: 'still to do' },
  doing: { status: 'IN_PROGRESS', words: 'in progress' },
  checking: { status: 'IN_PROGRESS', words: 'being checked' },
  mending: { status: 'IN_PROGRESS', words: 'being fixed' },
  completed: { status: 'COMPLETED', words: 'completed already' },
  verified: { status: 'COMPLETED', words: 'verified already' },
  failed: { status: 'FAILED', words: 'failed' },
  blocked: { status: 'BLOCKED', words: 'blocked' },
  held: { status: 'BLOCKED', words: 'blocked by an earlier step' },
};

const MOVES = { TODO: 'REOPEN', IN_PROGRESS: 'START', COMPLETED: 'CLAIM', FAILED: 'FAIL', BLOCKED: 'BLOCK' } as const;

export function standing(state: StepState): Pick<Step, 'state' | 'status'> {
  return { state, status: STATES[state].status };
}

/** The moves that take a step towards `status`. A claim of a checked step gets only as far as its check. */
export function movesTo(step: Step, status: PlanStatus): StepMove[] {
  if (step.status === status) return [];
  const isClosed = step.status === 'COMPLETED' || step.status === 'BLOCKED';
  return isClosed && status !== 'TODO' ? ['REOPEN', MOVES[status]] : [MOVES[status]];
}

/** Only an outcome changes a marker: "in progress" and "blocked" would outlive their causes in a file. */
function markerAfter(status: PlanStatus, checkbox: string | null, tick?: string): string | null {
  return status === 'IN_PROGRESS' || status === 'BLOCKED' ? checkbox : markerFor(status, checkbox, tick);
}

/** Only a verdict or a tick uses up a `run:` that has succeeded. */
function factsAfter({ hasRun }: Step, state: StepState): StepFacts {
  if (state === 'verified') return { proof: 'passed' };
  return hasRun && !['completed', 'failed', 'mending'].includes(state) ? { hasRun } : {};
}

/** `hasCheck` is given for a step that the plan's own checks apply to. */
export function moved(
  step: Step,
  moves: readonly StepMove[],
  { time, tick }: Stamp,
  hasCheck = step.check !== null,
): Step {
  return moves.reduce((from, move) => {
    try {
      const to = standing(moveStep(from.state, { hasCheck }, move));
      // With no marker of its own, a reopened step would be read as done again under a ticked task.
      const checkbox = from.checkbox ?? (from.status === 'COMPLETED' ? ' ' : null);
      // Being held wrote nothing, so neither does being freed.
      const marker = from.state === 'held' ? checkbox : markerAfter(to.status, checkbox, tick);
      return { ...withoutFacts(from), ...to, ...factsAfter(from, to.state), checkbox: marker, updatedAt: time };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(`Step ${from.id} is ${STATES[from.state].words}, so that can't be done to it.`);
    }
  }, step);
}

function markerOfTask(task: Task, status: PlanStatus, steps: readonly Step[], tick?: string): string | null {
  const { checkbox } = task;
  if (checkbox === null || status === task.status) return checkbox;
  if (status === 'COMPLETED') return markerFor(status, checkbox, tick);
  const standsForSteps = steps.some((step) => step.checkbox === null && step.status === 'COMPLETED');
  if (standsForSteps) return checkbox;
  if (status === 'FAILED') return markerFor(status, checkbox);
  return ['COMPLETED', 'FAILED'].includes(statusOfMarker(checkbox)) ? ' ' : checkbox;
}

/** A task's status and phase follow from its steps alone, so nothing can complete it over their heads. */
export function taskStandingOf(steps: readonly StepState[]): Pick<Task, 'status' | 'phase'> {
  const present = [...new Set(steps)];
  const some = (...states: StepState[]): boolean => present.some((state) => states.includes(state));
  const every = (...states: StepState[]): boolean => present.every((state) => states.includes(state));
  const phase = some('checking') ? 'CHECK' : some('mending') ? 'ACT' : every('todo', 'blocked', 'held') ? 'PLAN' : 'DO';
  if (every('completed', 'verified')) return { status: 'COMPLETED', phase };
  if (some('doing', 'checking', 'mending')) return { status: 'IN_PROGRESS', phase };
  if (some('failed')) return { status: 'FAILED', phase };
  if (some('blocked', 'held')) return { status: 'BLOCKED', phase };
  return { status: some('completed', 'verified') ? 'IN_PROGRESS' : 'TODO', phase };
}

/** The task that follows from these steps, which are as `stepsOf` gives them. */
export function withSteps(task: Task, steps: Step[], { time, tick }: Stamp): Task {
  const { status, phase } = taskStandingOf(steps.map(({ state }) => state));
  const next = { ...withoutFacts(task), status, phase, updatedAt: time };
  const [own] = steps;
  if (own?.id === task.id)
    return { ...withTraits(next, own), ...factsOf(own), state: own.state, checkbox: own.checkbox, steps: [] };
  return { ...withTraits(next, {}), state: null, checkbox: markerOfTask(task, status, steps, tick), steps };
}
