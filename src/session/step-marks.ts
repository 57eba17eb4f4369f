// How a step or a task is marked, wherever it is shown. Nothing here depends on colour.
import { isSkipped, isVerifiedBy } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan, PlanStatus, Proof, Step, Task } from '../plan/model.ts';

export type StepMark = Proof | 'unchecked' | 'todo' | 'working' | 'failed' | 'blocked' | 'skipped';

/** One tick is a claim. What follows it is the check's word on that claim. */
export const STEP_MARKS: Record<StepMark, { symbol: string; words: string }> = {
  turned: { symbol: '✓✓', words: 'red → green' },
  passed: { symbol: '✓✓', words: 'green' },
  unchecked: { symbol: '✓', words: 'unchecked' },
  tests_changed: { symbol: '✓?', words: 'tests changed' },
  doubted: { symbol: '✓?', words: 'doubted' },
  broken: { symbol: '✓✗', words: 'broken' },
  failed: { symbol: '✗', words: 'failed' },
  blocked: { symbol: '⊘', words: 'blocked' },
  working: { symbol: '⋯', words: 'in progress' },
  todo: { symbol: '○', words: 'to do' },
  skipped: { symbol: '○', words: 'skipped' },
};

const BY_STATUS: Record<PlanStatus, StepMark> = {
  TODO: 'todo',
  IN_PROGRESS: 'working',
  COMPLETED: 'unchecked',
  FAILED: 'failed',
  BLOCKED: 'blocked',
};

const DONE_WORST_FIRST: StepMark[] = ['broken', 'tests_changed', 'doubted', 'unchecked', 'passed', 'turned'];

export function markOfStep(plan: Plan, step: Step): StepMark {
  if (step.status === 'COMPLETED') return step.proof ?? 'unchecked';
  return isSkipped(plan, step) ? 'skipped' : BY_STATUS[step.status];
}

/** A finished task has the mark of its worst step. */
export function markOfTask(plan: Plan, task: Task): StepMark {
  const marks = new Set(stepsOf(task).map((step) => markOfStep(plan, step)));
  if (task.status === 'COMPLETED') return DONE_WORST_FIRST.find((mark) => marks.has(mark)) ?? 'unchecked';
  if (marks.has('failed')) return 'failed';
  const hasWorkLeft = marks.has('todo') || marks.has('working') || marks.has('blocked');
  return hasWorkLeft ? BY_STATUS[task.status] : 'skipped';
}

/** Whether work on a step has come to an end, good or bad. */
export function isOutcome(mark: StepMark): boolean {
  return mark !== 'todo' && mark !== 'working' && mark !== 'skipped';
}

export function describeMark(mark: StepMark, { brokenBy }: Pick<Step, 'brokenBy'>): string {
  return mark === 'broken' && brokenBy ? `broken by ${brokenBy}` : STEP_MARKS[mark].words;
}

export type MarkCounts = Partial<Record<StepMark, number>>;

export function countMarks(plan: Plan): MarkCounts {
  const counts: MarkCounts = {};
  for (const step of plan.tasks.flatMap(stepsOf)) {
    const mark = markOfStep(plan, step);
    counts[mark] = (counts[mark] ?? 0) + 1;
  }
  return counts;
}

/** Such as `3 proved (2 red → green), 1 unchecked`. Empty if no step is done. */
export function describeProofs({ turned = 0, passed = 0, unchecked }: MarkCounts): string {
  const proved = `${turned + passed} proved${turned ? ` (${turned} ${STEP_MARKS.turned.words})` : ''}`;
  return [turned + passed && proved, unchecked && `${unchecked} unchecked`].filter(Boolean).join(', ');
}

function needsAPerson({ status, proof, reason }: Step): boolean {
  if (status === 'COMPLETED') return proof !== undefined && !isVerifiedBy(proof);
  return status === 'FAILED' || status === 'BLOCKED' || reason !== undefined;
}

/** The ids of the steps that a person has to look at. */
export function stepsNeedingYou(plan: Plan): string[] {
  const steps = plan.tasks.flatMap(stepsOf);
  return steps
    .filter((step) => needsAPerson(step) && (step.status === 'COMPLETED' || !isSkipped(plan, step)))
    .map(({ id }) => id);
}
