import { gauge, spinner } from '../../../widgets/gauge.ts';
import { blank, clip, muted, span, spread, widthOf, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../../widgets/text/style.ts';
import type { Progress } from '../../protocol/nodes.ts';
import type { SessionState } from '../../session/state.ts';
import { isBusy, type TreeNode } from '../../session/tree.ts';
import { workedMs } from '../../session/waiting.ts';
import { describeProgress, labelOf } from '../../session/wording.ts';
import { formatCount, formatDuration, formatElapsed, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { outcomeStyle, statusMark } from '../marks.ts';
import type { PaneContext } from './pane.ts';

const MIN_NAME_WIDTH = 28;
const MIN_NOTE_WIDTH = 14;

/** Empty for what hasn't run. */
export function timeOf(node: TreeNode, context: PaneContext): string {
  const { status, endTime } = node;
  if (!context.settings['tasks.show_timing'] || status === 'skipped' || status === 'unknown') return '';
  if (endTime !== undefined) return formatDuration(workedMs(node));
  return status === 'running' ? formatElapsed(workedMs(node, context.now())) : '';
}

function nameOf(node: TreeNode): Line {
  const text = labelOf(node);
  const bracket = text.includes('(') ? text.indexOf('(') : text.length;
  return [span(text.slice(0, bracket), bold()), span(text.slice(bracket), node.kind === 'task' ? bold() : PLAIN)];
}

function gaugeOf(progress: Progress, room: number): Line {
  const whole = describeProgress(progress);
  const words = whole.length + 8 <= room ? whole : describeProgress({ ...progress, unit: '%', secondsLeft: undefined });
  const width = Math.max(5, Math.min(20, room - words.length - 3));
  return [muted('['), ...gauge(progress.current / progress.total, width), muted('] '), span(words)];
}

/** Running, with no busy child. */
export function isActiveLeaf(node: TreeNode, { tree }: SessionState): boolean {
  if (node.status !== 'running') return false;
  return ![...tree.unfinished].some((other) => other.parent === node && isBusy(other));
}

/** For an agent that hides its calls: what is going on inside. */
function activityOf(node: TreeNode, { tree, live }: SessionState): Line {
  const busy = [...tree.unfinished].findLast((other) => other.parent === node && isBusy(other));
  if (busy?.status === 'waiting') return [statusMark(busy.status), span(busy.name, THEME.attention)];
  const retry = live.replies.get(node.id)?.retry;
  return [muted(busy?.name ?? (retry ? `retrying: ${retry.reason}` : 'thinking'))];
}

export interface RowOptions {
  width: number;
  hidesChildren: boolean;
  hint: string;
}

function noteOf(node: TreeNode, state: SessionState, hidesChildren: boolean): Line {
  const { kind, status, summary, children } = node;
  if (kind === 'agent' && isBusy(node)) return hidesChildren ? activityOf(node, state) : [];
  if (status === 'waiting' && kind !== 'task') return [span('needs your answer', THEME.attention)];
  if (summary) return [span(oneLine(summary), outcomeStyle(status))];
  return hidesChildren ? [muted(`▸ ${plural(children.length, 'row')}`)] : [];
}

function measuresOf(node: TreeNode, context: PaneContext, hasGauge: boolean): Line {
  const { kind, tokens, jobId } = node;
  const spent = tokens && kind === 'agent' ? `${formatCount(tokens)} tokens` : '';
  const text = [timeOf(node, context), spent].filter(Boolean).join(' · ');
  const measures = text ? [muted(text)] : [];
  const spins =
    !hasGauge && !jobId && (kind === 'tool_use' || kind === 'operation') && isActiveLeaf(node, context.view.state);
  return spins ? [spinner(context.now()), blank(1), ...measures] : measures;
}

/** The name shrinks freely for a gauge, but only to a minimum for a summary. A summary with too little room is dropped. */
function shareRoom(name: Line, wanted: Line, room: number, isGauge: boolean): Line {
  const noteRoom = room - (isGauge ? 5 : Math.min(widthOf(name), Math.max(MIN_NAME_WIDTH, Math.floor(room / 2))));
  const note = noteRoom >= Math.min(widthOf(wanted), MIN_NOTE_WIDTH) ? clip(wanted, noteRoom) : [];
  return note.length ? [...clip(name, room - widthOf(note)), blank(2), ...note] : name;
}

/** A running call in `room` cells, with its gauge if it has one. */
export function nameWithGauge(node: TreeNode, context: PaneContext, room: number): Line {
  const progress = context.settings['tasks.show_progress'] ? context.view.state.live.gauges.get(node.id) : undefined;
  const name = nameOf(node);
  if (!progress) return clip([spinner(context.now()), blank(1), ...name], room);
  const bar = gaugeOf(progress, room - 2 - Math.min(widthOf(name), Math.floor(room * 0.4)));
  return shareRoom(name, bar, room - 2, true);
}

export function rowHead(node: TreeNode, context: PaneContext, { width, hidesChildren, hint }: RowOptions): Line {
  const { state } = context.view;
  const progress = context.settings['tasks.show_progress'] ? state.live.gauges.get(node.id) : undefined;
  const measures = measuresOf(node, context, progress !== undefined);
  const roomBeside = (right: Line): number => width - 4 - (right.length ? widthOf(right) + 2 : 0);
  const name = nameOf(node);
  const note = progress
    ? gaugeOf(progress, roomBeside(measures) - Math.min(widthOf(name), MIN_NOTE_WIDTH + 2))
    : noteOf(node, state, hidesChildren);
  // Under a second, the duration is dropped if that lets the summary fit.
  const wasInstant = (node.endTime ?? Infinity) - node.startTime < 1000;
  const needed = widthOf([...name, ...note]);
  const right = wasInstant && needed > roomBeside(measures) && needed <= roomBeside([]) ? [] : measures;
  const left = [statusMark(node.status), ...shareRoom(name, note, roomBeside(right), progress !== undefined)];
  const hasRoomForHint = hint !== '' && widthOf(left) + hint.length < roomBeside(right) + 4;
  return spread(hasRoomForHint ? [...left, muted(` ${hint}`)] : left, right, width);
}
