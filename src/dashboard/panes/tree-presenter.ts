import type { CallRow } from '../../../widgets/panes/call-row.ts';
import type { ToolTreeSource } from '../../../widgets/panes/tool-tree.ts';
import type { Detail } from '../../../widgets/text/detail.ts';
import { muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import type { SessionState } from '../../session/state.ts';
import { isBusy, nodesUnder, type TreeNode } from '../../session/tree.ts';
import { formatCount, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { outcomeStyle, statusMark } from '../marks.ts';
import { detailOf, isActiveLeaf, nameAndProgressOf, selectionOf, timeOf } from './calls.ts';
import type { PaneContext, Selection } from './context.ts';

/** For an agent that hides its calls: what is going on inside. */
function activityOf(node: TreeNode, { tree, live }: SessionState): Line {
  const busy = [...tree.unfinished].findLast((other) => other.parent === node && isBusy(other));
  if (busy?.status === 'waiting') return [statusMark(busy.status), span(busy.name, THEME.attention)];
  const retry = live.replies.get(node.id)?.retry;
  return [muted(busy?.name ?? (retry ? `retrying: ${retry.reason}` : 'thinking'))];
}

function noteOf(node: TreeNode, state: SessionState, hidesChildren: boolean): Line {
  const { kind, status, summary, children } = node;
  if (kind === 'agent' && isBusy(node)) return hidesChildren ? activityOf(node, state) : [];
  if (status === 'waiting' && kind !== 'task') return [span('needs your answer', THEME.attention)];
  if (summary) return [span(oneLine(summary), outcomeStyle(status))];
  return hidesChildren ? [muted(`▸ ${plural(children.length, 'row')}`)] : [];
}

/** Feeds the tool tree from the session's tree. */
export class TreePresenter implements ToolTreeSource<TreeNode, Selection> {
  constructor(private readonly context: PaneContext) {}

  get roots(): readonly TreeNode[] {
    return this.context.view.state.tree.roots;
  }

  get expandsCalls(): boolean {
    return this.context.settings['tasks.auto_expand'];
  }

  get mostCalls(): number {
    return this.context.settings['tasks.max_children'];
  }

  get runningJobs(): number {
    return this.context.view.state.liveJobs;
  }

  now(): number {
    return this.context.now();
  }

  allNodes(): TreeNode[] {
    return [...nodesUnder(this.roots)];
  }

  row(node: TreeNode, hidesChildren: boolean): CallRow {
    const { context } = this;
    const { state } = context.view;
    const { kind, tokens, jobId } = node;
    const spent = tokens && kind === 'agent' ? `${formatCount(tokens)} tokens` : '';
    const { name, progress } = nameAndProgressOf(node, context);
    return {
      name,
      progress,
      mark: statusMark(node.status),
      note: noteOf(node, state, hidesChildren),
      measures: [timeOf(node, context), spent].filter(Boolean).join(' · '),
      isSpinning: !jobId && (kind === 'tool_use' || kind === 'operation') && isActiveLeaf(node, state),
      wasInstant: (node.endTime ?? Infinity) - node.startTime < 1000,
    };
  }

  labelOf({ stepId, parent }: TreeNode): string | undefined {
    return parent?.kind === 'subtask' && (this.context.view.state.record.launch?.jobs ?? 0) > 1 ? stepId : undefined;
  }

  detailOf(node: TreeNode): Detail {
    return detailOf(node, this.context);
  }

  factsOf(node: TreeNode): Selection {
    return selectionOf(node, this.context);
  }
}
