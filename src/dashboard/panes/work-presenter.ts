import { spinner } from '../../../widgets/gauge.ts';
import { inPlanOrder, type WorkRow, type WorkSource } from '../../../widgets/panes/steps-at-work.ts';
import { joinLines, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';
import { findItem } from '../../plan/items.ts';
import { displayTitle } from '../../plan/title.ts';
import type { Run } from '../../protocol/run-events.ts';
import { markSpan } from '../../report/mark-styles.ts';
import { stepWorkedMs } from '../../session/run-record.ts';
import { activeSteps } from '../../session/run.ts';
import type { SessionState } from '../../session/state.ts';
import { describeMark, markOfStep } from '../../session/step-marks.ts';
import type { TreeNode } from '../../session/tree.ts';
import { formatCost, formatElapsed } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { DOT } from '../bars.ts';
import { nameAndProgressOf } from './calls.ts';
import type { PaneContext, Selection } from './context.ts';

/** Every step here runs side by side, so the tag that says so is left out. */
const PARALLEL_TAG = /^[[(]P[\])] /;

/** The innermost of a step's calls that have not ended. A job in the background is not what the step is doing. */
export function callOf({ tree }: SessionState, id: string): TreeNode | undefined {
  const calls = [...tree.unfinished].filter(({ stepId, jobId }) => stepId === id && jobId === undefined);
  return calls.findLast(({ status }) => status === 'waiting') ?? calls.findLast(({ status }) => status === 'running');
}

/** A proved step is at the head of the queue once the standing checks run for it. */
function waitsToLand(state: SessionState, id: string): boolean {
  const call = callOf(state, id);
  return state.run.attempts[id]?.stage === 'waiting' && (call === undefined || call.toolName === 'plan');
}

/** Feeds the steps at work from the run's attempts. */
export class WorkPresenter implements WorkSource<Selection> {
  private listed?: { run: Run; ids: string[] };

  constructor(private readonly context: PaneContext) {}

  get activeIds(): string[] {
    const { run } = this.state;
    if (this.listed?.run !== run) this.listed = { run, ids: activeSteps(run).toSorted(inPlanOrder) };
    return this.listed.ids;
  }

  get askingId(): string | undefined {
    const { tree, question } = this.state;
    return tree.nodes.get(question?.node ?? '')?.stepId;
  }

  get status(): Line {
    const ids = this.activeIds;
    const landing = ids.filter((id) => waitsToLand(this.state, id)).length;
    const parts = [
      [span(`${ids.length - landing} working`, THEME.active)],
      landing ? [span(`${landing} waiting to land`, THEME.good)] : [],
    ];
    return joinLines(parts, DOT);
  }

  private get state(): SessionState {
    return this.context.view.state;
  }

  now(): number {
    return this.context.now();
  }

  factsOf(id: string): Selection {
    const step = findItem(this.state.plan, id)?.step;
    return { text: step ? displayTitle(step) : '', stepId: id };
  }

  row(id: string): WorkRow | undefined {
    const { state, context } = this;
    const { plan, record } = state;
    const step = findItem(plan, id)?.step;
    if (!plan || !step) return undefined;
    const mark = markOfStep(plan, step);
    const work = record.steps.get(id);
    const isActive = state.run.attempts[id]?.conversation !== undefined;
    return {
      mark: callOf(state, id)?.status === 'waiting' ? span('?  ', bold(THEME.attention)) : markSpan(mark),
      title: displayTitle(step).replace(PARALLEL_TAG, ''),
      activity: isActive ? this.activity(id) : [muted(mark === 'todo' ? 'stopped' : describeMark(mark, step))],
      time: work && context.settings['tasks.show_timing'] ? formatElapsed(stepWorkedMs(work, context.now())) : '',
      cost: record.cost === undefined ? undefined : work?.cost === undefined ? '' : formatCost(work.cost),
    };
  }

  private activity(id: string): WorkRow['activity'] {
    const { state, context } = this;
    const call = callOf(state, id);
    if (waitsToLand(state, id)) return [span('waiting to land', THEME.good)];
    if (call?.status === 'waiting') return [span('needs your answer  ', THEME.attention), muted(call.name)];
    const isProving = state.run.attempts[id]?.stage === 'proving' && (!call || call.toolName === 'plan');
    if (isProving) return [spinner(context.now()), muted(' proving')];
    if (call) return nameAndProgressOf(call, context);
    const reply = state.live.replies.get(state.run.attempts[id]?.conversation ?? '');
    if (reply?.retry) return [span(`retrying: ${oneLine(reply.retry.reason)}`, THEME.attention)];
    return reply ? [spinner(context.now()), muted(reply.text ? ' writing' : ' thinking')] : [];
  }
}
