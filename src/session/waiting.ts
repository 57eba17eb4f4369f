// Time spent waiting for the user is not work, so clocks stop for it.
import { activeSteps } from './run.ts';
import type { SessionState } from './state.ts';
import type { TreeNode } from './tree.ts';

export interface Stopwatch {
  /** Of the waits that have ended. */
  waitedMs?: number;
  waitingSince?: number;
}

/** The time from `start` to `end`, without the waits. */
export function workedBetween({ waitedMs = 0, waitingSince }: Stopwatch, start: number, end: number): number {
  return Math.max(0, (waitingSince ?? end) - start - waitedMs);
}

/** For a node that has not ended, up to `now`. */
export function workedMs(node: TreeNode, now = node.startTime): number {
  return workedBetween(node, node.startTime, node.endTime ?? now);
}

function withAncestors(node: TreeNode | undefined): TreeNode[] {
  return node ? [node, ...withAncestors(node.parent)] : [];
}

/** Whatever a question holds up, unless other work goes on inside it. */
function heldUp({ questions, tree, turn, run, record }: SessionState): Set<Stopwatch> {
  const asking = [...questions.values()].flatMap(({ node = '' }) => withAncestors(tree.nodes.get(node) ?? turn?.node));
  const active = activeSteps(run);
  const isAskingStep = (id: string): boolean => active.length === 1 || asking.some(({ stepId }) => stepId === id);
  const held = new Set<Stopwatch>([
    ...asking,
    ...active.filter(isAskingStep).flatMap((id) => record.steps.get(id) ?? []),
  ]);
  for (const node of tree.unfinished) {
    const { kind, status, jobId, taskId } = node;
    const isAtWork =
      kind === 'subtask'
        ? active.some((id) => id.split('.')[0] === taskId && !isAskingStep(id))
        : kind !== 'task' && status === 'running' && jobId === undefined && !asking.includes(node);
    if (isAtWork) for (const holder of withAncestors(node)) held.delete(holder);
  }
  return held;
}

/** Stops and starts the clocks of nodes and steps. Call `follow` after each event is folded. */
export class WaitingTimes {
  private stopped = new Set<Stopwatch>();

  follow(state: SessionState): void {
    if (!state.questions.size && !this.stopped.size) return;
    const now = state.updatedAt;
    const held = state.questions.size ? heldUp(state) : new Set<Stopwatch>();
    for (const watch of held) watch.waitingSince ??= now;
    for (const watch of this.stopped) {
      if (held.has(watch)) continue;
      watch.waitedMs = (watch.waitedMs ?? 0) + now - (watch.waitingSince ?? now);
      watch.waitingSince = undefined;
    }
    this.stopped = held;
  }
}
