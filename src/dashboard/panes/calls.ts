// A call, as the tree, the log and the steps at work are told of it.
import type { RunningCall } from '../../../widgets/panes/call-row.ts';
import type { Command } from '../../../widgets/panes/log-entries.ts';
import type { Detail } from '../../../widgets/text/detail.ts';
import { span } from '../../../widgets/text/line.ts';
import { PLAIN, bold } from '../../../widgets/text/style.ts';
import type { SessionState } from '../../session/state.ts';
import { agentOf, fileOf, isBusy, type TreeNode } from '../../session/tree.ts';
import { workedMs } from '../../session/waiting.ts';
import { describeProgress, earlierFilesOf, isPassedCheck, labelOf } from '../../session/wording.ts';
import { formatDuration, formatElapsed } from '../../text/format.ts';
import { sanitise } from '../../text/sanitise.ts';
import { outcomeStyle, statusMark } from '../marks.ts';
import type { PaneContext, Selection } from './context.ts';

const STREAMING_TAIL = 400;

/** Empty for what hasn't run. */
export function timeOf(node: TreeNode, context: PaneContext): string {
  const { status, endTime } = node;
  if (!context.settings['tasks.show_timing'] || status === 'skipped' || status === 'unknown') return '';
  if (endTime !== undefined) return formatDuration(workedMs(node));
  return status === 'running' ? formatElapsed(workedMs(node, context.now())) : '';
}

/** Running, with no busy child. */
export function isActiveLeaf(node: TreeNode, { tree }: SessionState): boolean {
  if (node.status !== 'running') return false;
  return ![...tree.unfinished].some((other) => other.parent === node && isBusy(other));
}

export function nameAndProgressOf(node: TreeNode, { view, settings }: PaneContext): RunningCall {
  const text = labelOf(node);
  const bracket = text.includes('(') ? text.indexOf('(') : text.length;
  const gauge = settings['tasks.show_progress'] ? view.state.live.gauges.get(node.id) : undefined;
  return {
    name: [span(text.slice(0, bracket), bold()), span(text.slice(bracket), node.kind === 'task' ? bold() : PLAIN)],
    progress: gauge && {
      fraction: gauge.current / gauge.total,
      words: describeProgress(gauge),
      shortWords: describeProgress({ ...gauge, unit: '%', secondsLeft: undefined }),
    },
  };
}

/** While it runs, whatever it has so far. */
export function detailOf(node: TreeNode, { view, archive }: PaneContext): Detail {
  const { outputs, replies, terminals } = view.state.live;
  const live =
    (terminals.get(node.id) ?? outputs.get(node.id))?.text ?? replies.get(node.id)?.text.slice(-STREAMING_TAIL);
  const text = (live ?? archive.read(node, 'detail') ?? archive.read(node, 'result') ?? '').trimEnd();
  const format = node.view ?? (node.command === undefined ? 'text' : 'output');
  return { text, format, file: format === 'code' ? fileOf(node) : undefined };
}

export function commandOf(node: TreeNode, context: PaneContext): Command {
  const { status } = node;
  return {
    mark: statusMark(status),
    text: node.command ?? node.name,
    agent: agentOf(node),
    summary: node.summary ?? earlierFilesOf(node).toLowerCase(),
    time: status === 'running' ? '' : timeOf(node, context),
    outcomeStyle: outcomeStyle(status),
    // A skipped command's result is a message for the model, not output.
    output: status === 'skipped' ? { text: '', format: 'output' } : detailOf(node, context),
    keepsToOneLine: isPassedCheck(node),
  };
}

export function selectionOf(node: TreeNode, context: PaneContext): Selection {
  const head = node.command === undefined ? `${node.name}  ${node.summary ?? ''}`.trim() : `$ ${node.command}`;
  return { node, file: fileOf(node), text: sanitise(`${head}\n${detailOf(node, context).text}`).trimEnd() };
}
