import { perSession, type Session } from './context.ts';

const warningsGiven = perSession(() => new Set<string>());

export function warn(session: Session, text: string): void {
  session.commit({ type: 'notice', level: 'warning', text });
}

/** For a fault in the set-up, which every turn would find again. */
export function warnOnce(session: Session, text: string): void {
  const given = warningsGiven(session);
  if (!given.has(text)) warn(session, text);
  given.add(text);
}
