import { findSession, stateOfSession } from '../../journal/catalogue.ts';
import { reportOf } from '../../session/report.ts';
import { UsageError } from '../../text/errors.ts';

export function printReport(name: string, _flags: { json?: boolean }): void {
  const { id } = findSession(name, process.cwd());
  const state = stateOfSession(id);
  const report = state && reportOf(state);
  if (!report) throw new UsageError(`Session ${id} has no plan, so there is nothing to report.`);
  process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
}
