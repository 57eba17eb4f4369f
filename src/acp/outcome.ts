// How another agent's call ended, going by no more than is known: its "completed" often means only that the call is over.
import { existsSync } from 'node:fs';
import type { AcpAgent } from '../config/acp-agents.ts';
import type { ChangeLog } from '../runtime/change-log.ts';
import type { NodeContext } from '../runtime/context.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { withoutMiddle } from '../text/fit.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { outcomeOfOutput } from '../tools/commands/output.ts';
import type { Location } from '../workspace/location.ts';
import type { Output } from '../workspace/output/output.ts';
import { readTextFile } from '../workspace/text-file.ts';
import { fileDiffsOf, type FileDiff } from './file-diffs.ts';
import { changesFiles, diffsOf, exitCodeIn, outputOf, type CallReport } from './report.ts';

const RESULT_BYTES = 16_000;
const DIFF_BYTES = 100_000;

interface EndedCall {
  report: CallReport;
  /** Whether the agent said that it had ended. */
  isReported: boolean;
  wasInterrupted: boolean;
  command?: string;
  output: Output;
  /** As the user was shown them. */
  diffs?: FileDiff[];
}

export function diffDetailOf(diffs: readonly FileDiff[] = []): Pick<Outcome, 'detail' | 'view'> {
  const text = diffs.flatMap((diff) => diff.text ?? []).join('\n');
  return text ? { detail: withoutMiddle(text, DIFF_BYTES), view: 'diff' } : {};
}

/** For a file that no checkpoint has seen change, which may be one that none covers. */
async function holdsChange(file: Location, report: CallReport): Promise<boolean> {
  if (!existsSync(file.real)) return report.kind === 'delete' || report.kind === 'move';
  const texts = diffsOf(report).flatMap(({ path, newText }) => (path.endsWith(file.name) ? newText : []));
  const now = await readTextFile(file).catch(() => undefined);
  return report.kind !== 'delete' && (now === undefined || texts.every((text) => now.includes(text)));
}

export async function outcomeOfCall(
  context: NodeContext,
  { name, preset }: AcpAgent,
  changes: ChangeLog,
  { report, isReported, wasInterrupted, command, output, diffs }: EndedCall,
): Promise<Outcome> {
  const result = withoutMiddle(outputOf(report), RESULT_BYTES);
  const ended = (status: Outcome['status'], summary: string, shown = diffs): Outcome =>
    command === undefined
      ? { status, summary, result, ...diffDetailOf(shown) }
      : { ...outcomeOfOutput(context, output, summary, summary), status, command };
  const exitCode = command === undefined ? undefined : exitCodeIn(report);
  const isFailed = report.status === 'failed';
  if ((wasInterrupted || context.signal.aborted) && (!isReported || isFailed))
    return ended('interrupted', 'Interrupted');
  if (exitCode !== undefined)
    return { ...ended(exitCode || isFailed ? 'failed' : 'completed', `exit ${exitCode}`), exitCode };
  if (!isReported) return ended('unknown', `${name} never said how it ended`);
  if (isFailed) return ended('failed', (command === undefined && oneLine(result, 200)) || 'failed');
  if (command !== undefined) return ended(preset?.hidesExitCodes ? 'unknown' : 'completed', 'no exit code given');
  if (!changesFiles(report))
    return ended('completed', result ? plural(result.trimEnd().split('\n').length, 'line') : 'done');

  const reported = fileDiffsOf(report, context.workspace);
  const shown = diffs?.some(({ text }) => text) ? diffs : reported;
  for (const { file } of reported)
    if (!changes.hasChanged(file) && !(await holdsChange(file, report)))
      return ended('unknown', `${name} says done, but ${file.name} is unchanged`, shown);
  const count = (side: 'added' | 'removed'): number => shown.reduce((sum, diff) => sum + diff[side], 0);
  return ended('completed', shown.some(({ text }) => text) ? `+${count('added')} −${count('removed')}` : 'done', shown);
}
