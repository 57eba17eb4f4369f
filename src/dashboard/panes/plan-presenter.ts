import type { StepRow, TaskRow } from '../../../widgets/panes/checklist-rows.ts';
import type { ChecklistOutline, ChecklistSource, OutlineTask } from '../../../widgets/panes/plan-checklist.ts';
import { RecentCache } from '../../../widgets/recent-cache.ts';
import { span, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME } from '../../../widgets/text/style.ts';
import type { Plan, Step, Task } from '../../plan/model.ts';
import { activeItem, tally } from '../../plan/queries.ts';
import { displayTitle } from '../../plan/title.ts';
import { MARK_STYLES, markSpan, noteStyle } from '../../report/mark-styles.ts';
import {
  STEP_MARKS,
  countMarks,
  describeMark,
  describeTests,
  markOfStep,
  markOfTask,
} from '../../session/step-marks.ts';
import type { StepMark } from '../../session/step-marks.ts';
import type { PaneContext, Selection } from './context.ts';

const PHASE_STYLES = { PLAN: THEME.muted, DO: THEME.active, CHECK: THEME.accent, ACT: THEME.attention };
const TROUBLES = ['failed', 'broken', 'tests_changed', 'doubted'] as const;
/** The marks whose symbol doesn't say it all. */
const WORDED: StepMark[] = ['turned', 'passed', 'tests_changed', 'doubted', 'broken', 'skipped'];

interface PlanOutline extends ChecklistOutline {
  plan?: Plan;
  places: Map<string, { position: number; task: OutlineTask; planTask: Task; step?: Step }>;
}

function outlineOf(plan?: Plan): PlanOutline {
  const places: PlanOutline['places'] = new Map();
  for (const planTask of plan?.tasks ?? []) {
    const { id, status, steps } = planTask;
    const task = { id, isDone: status === 'COMPLETED', stepCount: steps.length };
    for (const step of [undefined, ...steps])
      places.set(step?.id ?? id, { position: places.size, task, planTask, step });
  }
  const active = plan && activeItem(plan);
  const marks = plan ? countMarks(plan) : {};
  return {
    plan,
    places,
    ids: [...places.keys()],
    activeId: (active?.step ?? active?.task)?.id,
    counts: tally(plan?.tasks ?? []),
    troubles: TROUBLES.flatMap((mark) =>
      marks[mark] ? span(` ${STEP_MARKS[mark].symbol} ${marks[mark]}`, MARK_STYLES[mark]) : [],
    ),
  };
}

const wordsOf = (mark: StepMark, item: Task | Step): Line => [span(describeMark(mark, item), noteStyle(mark))];
const commandsOf = ({ run, check }: Step): string[] => [
  ...(run ? [`run: ${run}`] : []),
  ...(check ? [`check: ${check}`] : []),
];

function phaseOf(task: Task, mark: StepMark): Line {
  const { status, phase, steps } = task;
  if (status === 'COMPLETED')
    return WORDED.includes(mark) && ((mark !== 'turned' && mark !== 'passed') || !steps.length)
      ? wordsOf(mark, task)
      : [];
  const hasStopped = mark === 'blocked' || mark === 'skipped' || (status === 'FAILED' && phase === 'DO');
  const shown = mark === 'working' && phase === 'PLAN' ? 'DO' : phase;
  return hasStopped ? wordsOf(mark, task) : [span(shown, PHASE_STYLES[shown])];
}

function taskRow(task: Task, mark: StepMark): TaskRow {
  return {
    kind: 'task',
    id: task.id,
    mark: markSpan(mark),
    title: displayTitle(task),
    words: phaseOf(task, mark),
    hasBegun: mark !== 'todo',
    isDone: task.status === 'COMPLETED',
    steps: task.steps.length ? tally([task]) : undefined,
  };
}

function stepRow(step: Step, mark: StepMark): StepRow {
  const { id, status, notes, reason, doubts = [], tests } = step;
  const isPast = status === 'COMPLETED' || status === 'BLOCKED' || mark === 'skipped';
  return {
    kind: 'step',
    id,
    mark: markSpan(mark),
    title: displayTitle(step),
    titleStyle: mark === 'failed' ? THEME.bad : isPast ? THEME.muted : PLAIN,
    words: WORDED.includes(mark) ? wordsOf(mark, step) : [],
    hasBegun: mark !== 'todo',
    commands: commandsOf(step),
    notes: [
      ...doubts.map(({ detail }) => detail),
      ...(reason ? [reason] : []),
      ...(tests ? [describeTests(tests)] : []),
      ...notes.map((note) => `• ${note}`),
    ],
  };
}

/** Feeds the checklist from the session's plan. */
export class PlanPresenter implements ChecklistSource<Selection> {
  private cached = outlineOf();
  private readonly rows = new RecentCache<string, TaskRow | StepRow>();

  constructor(private readonly context: PaneContext) {}

  get outline(): PlanOutline {
    const { plan } = this.context.view.state;
    if (plan !== this.cached.plan) this.cached = outlineOf(plan);
    return this.cached;
  }

  get showsGauges(): boolean {
    return this.context.settings['tasks.show_progress'];
  }

  get activeTitle(): string | undefined {
    const { places, activeId = '' } = this.outline;
    const active = this.context.view.state.isSideBySide ? undefined : places.get(activeId);
    return active && displayTitle(active.step ?? active.planTask);
  }

  row(id: string): TaskRow | StepRow | undefined {
    const { plan, places } = this.outline;
    const { planTask: task, step } = places.get(id) ?? {};
    if (!plan || !task) return undefined;
    const recorded = step ? markOfStep(plan, step) : markOfTask(plan, task);
    const mark = recorded === 'todo' && this.isBeingWorkedOn(id) ? 'working' : recorded;
    const isInReview = this.context.view.state.run.attempts[id]?.stage === 'reviewing';
    return this.rows.get(id, [step ?? task, mark, isInReview], () => ({
      ...(step ? stepRow(step, mark) : taskRow(task, mark)),
      ...(isInReview && { words: [span('in review', THEME.accent)] }),
    }));
  }

  factsOf(id: string): Selection {
    const { planTask: task, step } = this.outline.places.get(id) ?? {};
    if (!step) return { text: task ? displayTitle(task) : '', stepId: task?.steps.length ? undefined : id };
    const text = [displayTitle(step), ...commandsOf(step), ...step.notes].filter(Boolean).join('\n');
    return { text, stepId: id, file: step.codeFileLinks[0]?.filePath };
  }

  /** A model seldom marks the start of a step in its own plan, so its work counts towards the first open one. */
  private isBeingWorkedOn(id: string): boolean {
    const { plan, places, activeId = '' } = this.outline;
    const { isWorking, turn, tree } = this.context.view.state;
    const taskId = places.get(activeId)?.task.id;
    if (!isWorking || plan?.source || (id !== activeId && id !== taskId)) return false;
    return turn?.touchedPlan === true || [...tree.unfinished].some((node) => node.taskId === taskId);
  }
}
