import { MAIN } from '../../protocol/main-agent.ts';
import type { Session } from '../../tools/context.ts';

/** The model reads it with its next request. */
export function tellModel(session: Session, text: string): void {
  session.commit({ type: 'message', agent: MAIN, role: 'note', text });
}

export function warnUser(session: Session, text: string): void {
  session.commit({ type: 'notice', level: 'warning', text });
}
