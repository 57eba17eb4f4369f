import { reportText } from '../../report/terminal.ts';
import { reportOutlineOf } from '../../report/outline.ts';
import { reportOf } from '../../report/report.ts';
import { UsageError } from '../../text/errors.ts';
import { loadSession } from '../load-session.ts';
import { lazyBranchReader } from '../read-branch.ts';

export async function printReport(name: string, { json }: { json?: boolean }): Promise<void> {
  const { state } = await loadSession(name);
  const reading = { now: state.isWorking ? Date.now() : state.updatedAt, facts: await lazyBranchReader()(state) };
  const outline = reportOutlineOf(state, reading);
  if (!outline) throw new UsageError(`Session ${state.id} has no plan, so there is nothing to report.`);
  process.stdout.write(
    json ? `${JSON.stringify(reportOf(state, reading), null, 2)}\n` : reportText(outline, process.stdout),
  );
}
