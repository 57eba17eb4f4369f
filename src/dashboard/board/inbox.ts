// The board's rows: one for each branch, and one for each session that has none.
import type { ListedSession } from '../../journal/catalogue.ts';
import type { BranchFacts } from '../../protocol/branch-facts.ts';
import { isBusy } from '../../session/tree.ts';

/** In the order in which they are listed. `other` is a session that has ended, and has no branch to land. */
export const INBOX_STATES = [
  'waiting',
  'working',
  'needs you',
  'conflicts',
  'ready',
  'other',
  'merged',
  'deleted',
] as const;
export type InboxState = (typeof INBOX_STATES)[number];

export type BranchStanding = Pick<BranchFacts, 'base' | 'exists' | 'merge' | 'conflicts'>;

export interface InboxRow extends ListedSession {
  state: InboxState;
  /** Absent until git has been asked. */
  standing?: BranchStanding;
}

/** The session at work on a branch speaks for it, or else its newest run of a plan. `sessions` are newest first. */
export function onePerBranch(sessions: readonly ListedSession[]): ListedSession[] {
  const rows = new Map<string, ListedSession>();
  for (const session of sessions) {
    const key = session.branch ? `${session.cwd}\n${session.branch}` : session.id;
    const newer = rows.get(key);
    if (!newer || isBusy(session) || (session.planFile && !newer.planFile && !isBusy(newer))) rows.set(key, session);
  }
  return [...rows.values()];
}

function stateOf({ status, branch, needsYou, marks }: ListedSession, standing?: BranchStanding): InboxState {
  if (status === 'waiting') return status;
  if (status === 'running') return 'working';
  if (standing?.merge === 'merged') return 'merged';
  if (standing?.exists === false) return 'deleted';
  // Accepting a step starts no turn, so the last one may still say that it stopped.
  const isCutShort = status !== 'completed' && Boolean(!marks || marks.todo || marks.working);
  if (branch && (needsYou || isCutShort)) return 'needs you';
  return standing?.merge ?? 'other';
}

/** `standings` are by session id. */
export function inboxOf(
  sessions: readonly ListedSession[],
  standings: ReadonlyMap<string, BranchStanding>,
): InboxRow[] {
  return onePerBranch(sessions)
    .map((session) => {
      const standing = standings.get(session.id);
      return {
        ...session,
        title: (session.branch && session.planTitle) || session.title,
        standing,
        state: stateOf(session, standing),
      };
    })
    .sort((a, b) => INBOX_STATES.indexOf(a.state) - INBOX_STATES.indexOf(b.state));
}
