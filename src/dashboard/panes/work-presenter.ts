import { spinner } from '../../../widgets/gauge.ts';
import { inPlanOrder, type WorkRow, type WorkSource } from '../../../widgets/panes/steps-at-work.ts';
import { joinLines, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';
import { findItem } from '../../plan/items.ts';
import { displayTitle } from '../../plan/title.ts';
import type { Run } from '../../protocol/run-events.ts';
import { markSpan } from '../../report/mark-styles.ts';
import { stepWorkedMs } from '../../session/run-record.ts';
import { activeSteps, isBeingJudged } from '../../session/run.ts';
import type { SessionState } from '../../session/state.ts';
import { describeMark, markOfStep } from '../../session/step-marks.ts';
import type { TreeNode } from '../../session/tree.ts';
import { formatCost, formatElapsed, listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { DOT } from '../bars.ts';
import { nameAndProgressOf } from './calls.ts';
import type { PaneContext, Selection } from './context.ts';

/** Every step here runs side by side, so the tag that says so is left out. */
const PARALLEL_TAG = /^[[(]P[\])] /;
const QUEUE_NAMED = 4;

/** The innermost of a step's calls that have not ended. A job in the background is not what the step is doing. */
export function callOf({ tree }: SessionState, id: string): TreeNode | undefined {
  const calls = [...tree.unfinished].filter(({ stepId, jobId }) => stepId === id && jobId === undefined);
  return calls.findLast(({ status }) => status === 'waiting') ?? calls.findLast(({ status }) => status === 'running');
}

/** The step that is to land just before this one, unless that has landed or left by now. */
function aheadOf({ attempts }: Run, id: string): string | undefined {
  const behind = attempts[id]?.behind;
  return behind !== undefined && isBeingJudged(attempts[behind]) ? behind : undefined;
}

/** The steps that are being proved or wait to land, in the order in which they would land. */
function landingQueue(run: Run, ids: readonly string[]): string[] {
  const placeOf = (id: string): number => {
    const ahead = new Set([id]);
    for (const each of ahead) ahead.add(aheadOf(run, each) ?? each);
    return ahead.size;
  };
  return ids
    .filter((id) => isBeingJudged(run.attempts[id]) && run.attempts[id]?.stage !== 'reviewing')
    .sort((a, b) => placeOf(a) - placeOf(b));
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
    const queue = landingQueue(this.state.run, ids);
    const parts = [
      ids.length > queue.length ? [span(`${ids.length - queue.length} working`, THEME.active)] : [],
      queue.length ? [span(`${queue.length} to land: ${listOf(queue, QUEUE_NAMED)}`, THEME.good)] : [],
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
    if (call?.status === 'waiting') return [span('needs your answer  ', THEME.attention), muted(call.name)];
    const [stage, ahead] = [state.run.attempts[id]?.stage, aheadOf(state.run, id)];
    const isIdle = !call || call.toolName === 'plan';
    if (stage === 'reviewing')
      return [
        spinner(context.now()),
        span(' in review  ', THEME.accent),
        muted(call?.kind === 'agent' ? '' : (call?.name ?? '')),
      ];
    if (stage === 'waiting' && isIdle)
      return [span(ahead ? `proved, waits for ${ahead} to land` : 'proved, lands next', THEME.good)];
    if (stage === 'proving' && isIdle)
      return [spinner(context.now()), muted(` proving${ahead ? ` on top of ${ahead}` : ''}`)];
    if (call && ahead) {
      const running = nameAndProgressOf(call, context);
      return { ...running, name: [muted(`on top of ${ahead}: `), ...running.name] };
    }
    if (call) return nameAndProgressOf(call, context);
    const reply = state.live.replies.get(state.run.attempts[id]?.conversation ?? '');
    if (reply?.retry) return [span(`retrying: ${oneLine(reply.retry.reason)}`, THEME.attention)];
    return reply ? [spinner(context.now()), muted(reply.text ? ' writing' : ' thinking')] : [];
  }
}
