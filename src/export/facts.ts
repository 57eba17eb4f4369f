import { basename } from 'node:path';
import type { Archive } from '../client/archive.ts';
import type { Plan, Step } from '../plan/model.ts';
import type { SessionState } from '../session/state.ts';
import { describeMark, markOfStep } from '../session/step-marks.ts';
import type { TreeNode } from '../session/tree.ts';
import { noteFiles, type RecordedTurn } from '../session/turn.ts';
import { workedMs } from '../session/waiting.ts';
import { formatCost, formatCount, formatDuration, plural } from '../text/format.ts';
import { sanitise } from '../text/sanitise.ts';

export function durationOf(node: TreeNode): string {
  return node.endTime === undefined ? '' : formatDuration(workedMs(node));
}

/** What an expanded node shows. It starts with the whole command where the node's name has cut that short. */
export function expandedText(node: TreeNode, archive: Archive): string {
  const { name, command, summary } = node;
  const detail = archive.read(node, 'detail');
  const result = detail === undefined ? archive.read(node, 'result') : undefined;
  const shown = detail ?? (result === summary ? '' : result);
  const whole = command !== undefined && !name.includes(command) && `$ ${command}`;
  return sanitise([whole, shown].filter(Boolean).join('\n')).replace(/^\n+/, '').trimEnd();
}

/** The words before a step's check. */
export function checkLabelOf({ status, state }: Step): string {
  return state === 'verified' ? 'verified by' : status === 'COMPLETED' ? 'not verified by' : 'check:';
}

/** What a step's mark means. Empty for one that is simply open. */
export function markWordsOf(plan: Plan, step: Step): string {
  const mark = markOfStep(plan, step);
  return mark === 'todo' ? '' : describeMark(mark, step);
}

/** The net effect of all turns. Where a file has checkpoints they decide, since they know what was undone. */
export function filesOfSession({ view, changes }: Archive): RecordedTurn['files'] {
  const net = changes.byFile();
  const reported = view.state.turns.flatMap(({ files }) => [...files].map(([path, change]) => ({ path, change })));
  const uncopied = reported.filter(({ path }) => !changes.covers(path));
  noteFiles(net, uncopied);
  return net;
}

/** The line under an export's title. It names the project, but not where that is on this machine. */
export function headline(state: SessionState): string[] {
  const { cwd, createdAt, mode, turns, usage, tree } = state;
  const worked = turns.reduce((total, { node }) => total + workedMs(node, state.updatedAt), 0);
  let calls = 0;
  for (const { kind } of tree.nodes.values()) if (kind === 'tool_use') calls++;
  const tokens = usage.input + usage.output;
  return [
    basename(cwd),
    `${new Date(createdAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    mode?.model ?? '',
    plural(turns.length, 'turn'),
    plural(calls, 'tool use'),
    formatDuration(worked),
    tokens ? `${formatCount(tokens)} tokens` : '',
    usage.cost === undefined ? '' : formatCost(usage.cost),
  ].filter(Boolean);
}
