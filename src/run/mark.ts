import type { Session } from '../runtime/context.ts';
import { reportUnsaved, warnOnce } from '../runtime/notices.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { fileAt } from './file/plan-file.ts';
import { takeUnmarkedChanges } from './session-plan.ts';

/**
 * Brings the markers in the plan's file up to date. This is the only writer of that file, and calling it again does
 * nothing. A file that can't be written is no reason to stop the work.
 */
export function mark(session: Session): void {
  const { plan } = session.state;
  if (!plan?.source?.save) return;
  const file = fileAt(session, plan.source.path);
  try {
    file.mark(takeUnmarkedChanges(session), plan);
  } catch (error) {
    const cause = codeOf(error) ? `It can't be written (${codeOf(error)}).` : messageOf(error);
    // A file that is read-only or gone is the user's choice. A failed write is a fault.
    const isChoice = [undefined, 'EACCES', 'EPERM', 'EROFS'].includes(codeOf(error));
    (isChoice ? warnOnce : reportUnsaved)(session, `Marks are not being saved in ${file.name}. ${cause}`);
  }
}
