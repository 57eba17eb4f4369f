import { spinner } from '../../../widgets/gauge.ts';
import { blank, fit, joinLines, muted, span, spread, widthOf, type Line } from '../../../widgets/text/line.ts';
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
import { Pane, type ItemContent, type PaneContext } from './pane.ts';
import { nameWithGauge } from './task-row.ts';

const TITLE_SHARE = 0.28;
/** It would begin every row here, and tell nothing. */
const PARALLEL_TAG = /^[[(]P[\])] /;
const TIME_WIDTH = 7;
const COST_WIDTH = 8;

function inPlanOrder(a: string, b: string): number {
  const [[taskA = 0, stepA = 0] = [], [taskB = 0, stepB = 0] = []] = [a, b].map((id) => id.split('.').map(Number));
  return taskA - taskB || stepA - stepB;
}

/** The innermost of a step's calls that have not ended. A job in the background is not what the step is doing. */
function callOf({ tree }: SessionState, id: string): TreeNode | undefined {
  const calls = [...tree.unfinished].filter(({ stepId, jobId }) => stepId === id && jobId === undefined);
  return calls.findLast(({ status }) => status === 'waiting') ?? calls.findLast(({ status }) => status === 'running');
}

/** A proved step is at the head of the queue once the standing checks run for it. */
function waitsToLand(state: SessionState, id: string): boolean {
  const call = callOf(state, id);
  return state.run.attempts[id]?.stage === 'proved' && (call === undefined || call.toolName === 'plan');
}

/** The steps that are worked side by side, a row each. The log shows the one that is selected. */
export class WorkPane extends Pane<string> {
  readonly name = 'At work';
  private listed?: { run: Run; selected?: string; ids: string[] };

  constructor(private readonly context: PaneContext) {
    super();
  }

  private get state(): SessionState {
    return this.context.view.state;
  }

  /** The selected step stays after it has ended, so that a message for it reaches no other. */
  private get ids(): string[] {
    const [{ run }, selected] = [this.state, this.viewport.cursor?.item];
    if (this.listed?.run !== run || this.listed.selected !== selected) {
      const ids = new Set([...activeSteps(run), ...(selected ? [selected] : [])]);
      this.listed = { run, selected, ids: [...ids].sort(inPlanOrder) };
    }
    return this.listed.ids;
  }

  protected allItems(): string[] {
    return [...this.ids];
  }

  override status(): Line {
    const ids = activeSteps(this.state.run);
    const landing = ids.filter((id) => waitsToLand(this.state, id)).length;
    const parts = [
      [span(`${ids.length - landing} working`, THEME.active)],
      landing ? [span(`${landing} waiting to land`, THEME.good)] : [],
    ];
    return joinLines(parts, DOT);
  }

  override followed(): string | undefined {
    const { tree, question } = this.state;
    return this.resolve(tree.nodes.get(question?.node ?? '')?.stepId ?? '') ?? this.ids[0];
  }

  neighbour(id: string | undefined, direction: 1 | -1): string | undefined {
    const { ids } = this;
    return id === undefined ? ids.at(direction > 0 ? 0 : -1) : ids[ids.indexOf(id) + direction];
  }

  resolve(id: string): string | undefined {
    return id === this.viewport.cursor?.item || this.state.run.attempts[id]?.conversation ? id : undefined;
  }

  contentOf(id: string): ItemContent {
    const step = findItem(this.state.plan, id)?.step;
    return { text: step ? displayTitle(step) : '', stepId: id };
  }

  rows(id: string): Line[] {
    const { state, width } = this;
    const { plan, record } = state;
    const step = findItem(plan, id)?.step;
    if (!plan || !step) return [[muted(`   ${id} has left the plan`)]];
    const mark = markOfStep(plan, step);
    const work = record.steps.get(id);
    const time =
      work && this.context.settings['tasks.show_timing'] ? formatElapsed(stepWorkedMs(work, this.context.now())) : '';
    const cost =
      record.cost === undefined ? '' : (work?.cost === undefined ? '' : formatCost(work.cost)).padStart(COST_WIDTH);
    const right = [muted(time.padStart(TIME_WIDTH) + cost)];
    const isAsking = callOf(state, id)?.status === 'waiting';
    const left = [
      isAsking ? span('?  ', bold(THEME.attention)) : markSpan(mark),
      ...fit(
        [span(`${id} `, THEME.accent), span(oneLine(displayTitle(step)).replace(PARALLEL_TAG, ''))],
        Math.floor(width * TITLE_SHARE),
      ),
      blank(2),
    ];
    const isActive = state.run.attempts[id]?.conversation !== undefined;
    const doing = isActive
      ? this.activity(id, width - widthOf([...left, ...right]) - 2)
      : [muted(mark === 'todo' ? 'stopped' : describeMark(mark, step))];
    return [spread([...left, ...doing], right, width)];
  }

  private activity(id: string, room: number): Line {
    const { state, context } = this;
    const call = callOf(state, id);
    if (waitsToLand(state, id)) return [span('waiting to land', THEME.good)];
    if (call?.status === 'waiting') return [span('needs your answer  ', THEME.attention), muted(call.name)];
    const isProving = state.run.attempts[id]?.stage === 'proving' && (!call || call.toolName === 'plan');
    if (isProving) return [spinner(context.now()), muted(' proving')];
    if (call) return nameWithGauge(call, context, room);
    const reply = state.live.replies.get(state.run.attempts[id]?.conversation ?? '');
    if (reply?.retry) return [span(`retrying: ${oneLine(reply.retry.reason)}`, THEME.attention)];
    return reply ? [spinner(context.now()), muted(reply.text ? ' writing' : ' thinking')] : [];
  }
}
