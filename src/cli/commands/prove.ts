import { newSessionId } from '../../journal/folders.ts';
import { settingsNotices } from '../../config/load.ts';
import { requireSandbox } from '../../exec/sandbox/programs.ts';
import { reportOutlineOf } from '../../report/outline.ts';
import { reportOf } from '../../report/report.ts';
import { findingsText } from '../../report/review.ts';
import { reportText } from '../../report/terminal.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import type { ProveFlags, SessionFlags } from '../flags.ts';
import { invocationFor, settingsFor } from '../invocation.ts';
import { printError } from '../stdio.ts';
import { showPlain } from '../viewers/plain.ts';

export async function proveRange(
  range: string | undefined,
  { check: checks, changes, each }: ProveFlags,
  given: SessionFlags,
): Promise<void> {
  const cwd = process.cwd();
  const flags = { ...given, unattended: true, review: given.review ?? false };
  const loaded = settingsFor(cwd, flags);
  for (const notice of settingsNotices(loaded)) printError(notice);
  try {
    if (loaded.settings['commands.sandbox']) requireSandbox(process.env as Record<string, string>);
  } catch (error) {
    throw new UsageError(`${messageOf(error)} With --no-confirm, the checks run without a sandbox.`);
  }
  const session = { id: newSessionId(), cwd, takesOver: true, invocation: () => invocationFor(cwd, flags) };
  const state = await showPlain(session, { intent: { type: 'prove', range, checks, changes, each }, isQuiet: true });
  const outline = reportOutlineOf(state);
  const report = reportOf(state);
  if (!outline || !report) return;
  process.stdout.write(
    flags.json
      ? `${JSON.stringify(report, null, 2)}\n`
      : `${findingsText(report)}\n${reportText(outline, process.stdout, Infinity)}`,
  );
}
