import { MAIN } from '../protocol/messages.ts';
import type { Session } from '../tools/context.ts';

/** Moves what the user typed during the turn into the conversation. */
export function deliverQueue(session: Session): void {
  for (const { seq, text, attached } of session.state.queue) {
    session.commit({ type: 'message', agent: MAIN, role: 'user', text, attached });
    session.commit({ type: 'unqueued', entry: seq });
  }
}
