import type { LocalSession } from '../client/local-link.ts';
import { findSession } from '../journal/catalogue.ts';
import { newSessionId } from '../journal/folders.ts';
import { enginePid } from '../journal/lock.ts';
import type { NextSession } from '../session/slash.ts';
import type { SessionFlags } from './flags.ts';
import { attachedTo, startedWith } from './invocation.ts';

/** Where /new or /resume leads. A new session keeps the flags and switches; one that is running keeps its own. */
export async function sessionAfter(
  { cwd, switches }: LocalSession,
  { resume }: NextSession,
  given: SessionFlags,
): Promise<{ session: LocalSession; flags: SessionFlags }> {
  const flags = { ...given, unattended: undefined };
  if (resume === undefined) return { session: { ...startedWith({ id: newSessionId(), cwd }, flags), switches }, flags };
  const found = findSession(resume, cwd);
  if (await enginePid(found.id)) return { session: attachedTo(found), flags: {} };
  const general = { ...flags, branch: undefined, memory: undefined };
  return { session: startedWith(found, general), flags: general };
}
