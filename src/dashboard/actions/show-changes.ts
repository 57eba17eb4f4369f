// Looking into one step of a report: what it changed, and what its checks printed.
import { commandLines } from '../../../widgets/panes/log-entries.ts';
import { diffLines } from '../../../widgets/text/code.ts';
import { joinLines, muted, span, type Line } from '../../../widgets/text/line.ts';
import { bold } from '../../../widgets/text/style.ts';
import { indent, paragraphs, wrap } from '../../../widgets/text/wrap.ts';
import { findItem } from '../../plan/items.ts';
import { markSpan, noteStyle } from '../../report/mark-styles.ts';
import { rowOfStep } from '../../report/outline.ts';
import type { ReportRow } from '../../report/rows.ts';
import { detailLines } from '../../report/terminal.ts';
import type { TreeNode } from '../../session/tree.ts';
import { reveal } from '../../text/sanitise.ts';
import { DOT } from '../bars.ts';
import type { Controls } from '../controls.ts';
import type { PaneContext } from '../panes/context.ts';
import { commandOf } from '../panes/calls.ts';

const colouredDiff = (diff: string, width: number): Line[] => diffLines(reveal(diff.replaceAll('\r\n', '\n')), width);

/** The latest run of each of the step's own commands and checks, and of the standing checks if they failed under it. */
function lastChecksOf({ view: { state } }: PaneContext, id: string): TreeNode[] {
  const step = findItem(state.plan, id)?.step;
  const latest = new Map<string, TreeNode>();
  for (const node of state.tree.nodes.values()) {
    const { stepId, purpose, command, kind, view, status, startTime } = node;
    const isFailedRound = kind === 'operation' && view === 'output' && command === undefined && status === 'failed';
    const isOwn = stepId === id && (purpose !== undefined || (command !== undefined && command === step?.run));
    const isWanted =
      isOwn || (isFailedRound && (stepId === id || (step?.proof === 'broken' && stepId === step.brokenBy)));
    // An earlier plan may have had the same id. But each reply on a branch loads the same plan again.
    const isOfThisPlan = startTime >= (step?.createdAt ?? 0) || (state.record.branch && command === step?.check);
    if (isWanted && isOfThisPlan) latest.set(`${purpose} ${command}`, node);
  }
  return [...latest.values()];
}

/** What failed comes first, unless it was meant to: a check that turned green failed without the work. */
function checkLines(context: PaneContext, id: string, width: number, hasFailed: boolean): Line[] {
  const rankOf = ({ status }: TreeNode): number => Number(hasFailed && status !== 'failed');
  const lines = lastChecksOf(context, id)
    .sort((a, b) => rankOf(a) - rankOf(b))
    .flatMap((node) => commandLines(commandOf(node, context), width, true));
  return lines.length ? lines : [[muted('None has run in this session.')]];
}

function reviewLines(context: PaneContext, row: ReportRow, diff: string, width: number): Line[] {
  const { id, mark, title, note, keptAt, figures } = row;
  const facts = [...Object.values(figures), keptAt].map((text) => (text ? [muted(text)] : []));
  const head = [
    ...paragraphs(title, width - 3, bold()),
    ...paragraphs(note, width - 3, noteStyle(mark)),
    ...detailLines(row, width - 3),
    ...wrap(joinLines(facts, DOT), width - 3),
  ];
  const hasFailed = mark === 'failed' || mark === 'broken';
  const parts = [
    [[], [span('Changes', bold())], ...colouredDiff(diff, width)],
    [[], [span('Checks', bold())], ...checkLines(context, id, width, hasFailed)],
  ];
  // For a failed step the checks come first, since they say why it failed.
  if (hasFailed) parts.reverse();
  return [...indent(head, [markSpan(mark)]), ...parts.flat()];
}

/** One step's changes and checks, or with no id all that the session changed. */
export async function showChanges(controls: Controls, id?: string): Promise<void> {
  const { panes, loop } = controls.screen;
  const reply = await controls.request({ type: 'diff', step: id });
  if (!reply) {
    // The reason is in the log, which a sheet would hide.
    panes.sheet = undefined;
    return;
  }
  const diff = reply.text || 'No file has changed.';
  const row = id === undefined ? undefined : rowOfStep(panes.context.view.state, id, { facts: panes.context.facts });
  const lines = (width: number): Line[] =>
    row ? reviewLines(panes.context, row, diff, width) : colouredDiff(diff, width);
  panes.showText({ name: row ? `Step ${id}` : 'Changes', lines }, panes.isReviewing, row?.id);
  loop.drawNow();
}
