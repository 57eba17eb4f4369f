// How a step or a task is marked, wherever it is shown. Nothing here depends on colour.
import { isProved, isSkipped, wantsALook } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Plan, PlanStatus, Proof, Step, Task, TestCounts } from '../plan/model.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

export type StepMark = Proof | 'ran' | 'unchecked' | 'todo' | 'working' | 'failed' | 'blocked' | 'skipped';

/** One tick is a claim. What follows it is the check's word on that claim. */
export const STEP_MARKS: Record<StepMark, { symbol: string; words: string }> = {
  turned: { symbol: '✓✓', words: 'red → green' },
  ran: { symbol: '✓✓', words: 'ran and passed' },
  passed: { symbol: '✓=', words: 'still green' },
  unchecked: { symbol: '✓', words: 'no check' },
  tests_changed: { symbol: '✓!', words: 'tests changed' },
  doubted: { symbol: '✓?', words: 'doubted' },
  broken: { symbol: '✓✗', words: 'broken' },
  failed: { symbol: '✗', words: 'failed' },
  blocked: { symbol: '⊘', words: 'blocked' },
  working: { symbol: '⋯', words: 'in progress' },
  todo: { symbol: '○', words: 'to do' },
  skipped: { symbol: '○', words: 'skipped' },
};

const TESTS_NAMED = 2;

const BY_STATUS: Record<PlanStatus, StepMark> = {
  TODO: 'todo',
  IN_PROGRESS: 'working',
  COMPLETED: 'unchecked',
  FAILED: 'failed',
  BLOCKED: 'blocked',
};

const DONE_WORST_FIRST: StepMark[] = ['broken', 'tests_changed', 'doubted', 'unchecked', 'passed', 'ran', 'turned'];

export function markOfStep(plan: Plan, step: Step): StepMark {
  if (step.proof === 'passed' && isProved(step)) return 'ran';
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

/** The finished steps that need nobody, such as `3 proved, 2 still green, 1 with no check`. Empty if there are none. */
export function describeProofs({ turned = 0, ran = 0, passed, unchecked }: MarkCounts): string {
  const counts = [
    [turned + ran, 'proved'],
    [passed, STEP_MARKS.passed.words],
    [unchecked, `with ${STEP_MARKS.unchecked.words}`],
  ] as const;
  return counts.flatMap(([count, words]) => (count ? `${count} ${words}` : [])).join(', ');
}

/** Every finished step, such as `3 proved, 2 still green, 1 doubted`. */
export function describeDone(counts: MarkCounts): string {
  const { doubted, tests_changed: changed, broken } = counts;
  const unproved = [
    doubted && `${doubted} doubted`,
    changed && `${changed} with tests changed`,
    broken && `${broken} broken`,
  ];
  return [describeProofs(counts), ...unproved].filter(Boolean).join(', ');
}

/** Such as `2 tests turned green: adds, carries`, or else `14 tests pass, 1 skipped`. */
export function describeTests({ passed, skipped, turned }: TestCounts): string {
  const distinct = [...new Set(turned)];
  const names = distinct
    .slice(0, TESTS_NAMED)
    .map((name) => oneLine(name, 60))
    .join(', ');
  if (turned.length)
    return `${plural(turned.length, 'test')} turned green: ${names}${distinct.length > TESTS_NAMED ? ', …' : ''}`;
  return `${plural(passed, 'test')} ${passed === 1 ? 'passes' : 'pass'}${skipped ? `, ${skipped} skipped` : ''}`;
}

function needsAPerson(step: Step): boolean {
  const { status, reason } = step;
  if (status === 'COMPLETED') return wantsALook(step);
  return status === 'FAILED' || status === 'BLOCKED' || reason !== undefined;
}

/** The ids of the steps that a person has to look at. One that only waits for another is not among them. */
export function stepsNeedingYou(plan: Plan): string[] {
  const steps = plan.tasks.flatMap(stepsOf).filter(({ state }) => state !== 'held');
  return steps
    .filter((step) => needsAPerson(step) && (step.status === 'COMPLETED' || !isSkipped(plan, step)))
    .map(({ id }) => id);
}

/** Whether its check passes, but in a way that the user has to accept. */
export const isQuestioned = (mark: StepMark): boolean => mark === 'doubted' || mark === 'tests_changed';
