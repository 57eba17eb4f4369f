import { gauge, spinner } from '../../../widgets/gauge.ts';
import { blank, clip, joinLines, muted, span, spread, widthOf, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../../widgets/text/style.ts';
import type { Progress } from '../../protocol/nodes.ts';
import { isBusy, type TreeNode } from '../../session/tree.ts';
import { describeProgress } from '../../session/wording.ts';
import { formatCount, formatDuration, formatElapsed } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { DOT } from '../bars.ts';
import { mark, outcomeStyle } from '../marks.ts';
import type { PaneContext } from './pane.ts';

const SHORTEST_NAME = 18;

/** Empty for what hasn't run. */
export function timeOf({ status, startTime, endTime }: TreeNode, context: PaneContext): string {
  if (!context.settings['tasks.show_timing'] || status === 'skipped' || status === 'unknown') return '';
  if (endTime !== undefined) return formatDuration(endTime - startTime);
  return status === 'running' ? formatElapsed(context.now() - startTime) : '';
}

function nameOf({ kind, name }: TreeNode): Line {
  const text = kind === 'task' ? `Task(${name})` : name;
  const bracket = text.includes('(') ? text.indexOf('(') : text.length;
  return [span(text.slice(0, bracket), bold()), span(text.slice(bracket), kind === 'task' ? bold() : PLAIN)];
}

function gaugeOf(progress: Progress, room: number): Line {
  const words = describeProgress(progress);
  const width = Math.max(5, Math.min(20, room - words.length - 3));
  return [muted('['), ...gauge(progress.current / progress.total, width), muted('] '), span(words)];
}

/** For a row that hides its children: what is going on inside. */
function activityOf(node: TreeNode, { view }: PaneContext): string {
  const busy = node.children.findLast(isBusy);
  if (busy) return busy.name;
  const retry = view.state.flight.replies.get(node.id)?.retry;
  return retry ? `retrying: ${retry.reason}` : 'thinking';
}

export interface RowLook {
  width: number;
  hidesChildren: boolean;
  hint: string;
}

export function rowHead(node: TreeNode, context: PaneContext, { width, hidesChildren, hint }: RowLook): Line {
  const { status, kind, tokens, summary } = node;
  const progress = context.settings['tasks.show_progress'] ? context.view.state.flight.gauges.get(node.id) : undefined;
  const spins = status === 'running' && !progress && !node.jobId && (kind === 'tool_use' || kind === 'operation');
  const time = timeOf(node, context);
  const spent = tokens && kind === 'agent' ? `${formatCount(tokens)} tokens` : '';
  const measures = joinLines(
    [time, spent].map((text) => (text ? [muted(text)] : [])),
    DOT,
  );
  const right = spins ? [spinner(context.now()), blank(1), ...measures] : measures;

  const name = nameOf(node);
  const room = width - widthOf(right) - 5;
  const note = (): Line => {
    if (progress) return gaugeOf(progress, room - Math.min(widthOf(name), SHORTEST_NAME + 6));
    if (kind === 'agent' && isBusy(node)) return hidesChildren ? [muted(activityOf(node, context))] : [];
    if (status === 'waiting' && kind !== 'task') return [span('needs your answer', THEME.attention)];
    return summary ? [span(oneLine(summary), outcomeStyle(status))] : [];
  };
  const after = [...note(), ...(hidesChildren && kind !== 'agent' ? [muted(`▸ ${node.children.length} inside`)] : [])];
  // A name gives way to a gauge, but only so far to a summary.
  const nameRoom = Math.max(progress ? 8 : Math.max(SHORTEST_NAME, room / 2), room - widthOf(after));
  const left = [mark(status), ...clip(name, Math.floor(nameRoom)), blank(2), ...after];
  const hinted = widthOf(left) + hint.length <= room + 3 ? [...left, muted(after.length ? ` ${hint}` : hint)] : left;
  return spread(widthOf(after) || hint ? hinted : left.slice(0, -1), right, width);
}
