import { reportUnsaved, warnOnce } from '../runtime/notices.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { fileAt } from './file/plan-file.ts';
import type { Planner } from './planner.ts';

/**
 * Brings the markers in the plan's file up to date. This is the only writer of that file, and calling it again does
 * nothing. A file that can't be written is no reason to stop the work.
 */
export function mark(planner: Planner): void {
  const { session } = planner;
  const { plan } = session.state;
  if (!plan?.source?.save) return;
  const file = fileAt(planner, plan.source.path);
  const { marked = plan } = planner;
  planner.marked = plan;
  try {
    file.mark(marked, plan);
  } catch (error) {
    const cause = codeOf(error) ? `It can't be written (${codeOf(error)}).` : messageOf(error);
    // A file that is read-only or gone is the user's choice. A failed write is a fault.
    const isChoice = [undefined, 'EACCES', 'EPERM', 'EROFS'].includes(codeOf(error));
    (isChoice ? warnOnce : reportUnsaved)(session, `Marks are not being saved in ${file.name}. ${cause}`);
  }
}
