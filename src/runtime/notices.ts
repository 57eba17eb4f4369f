import type { Image } from '../protocol/messages.ts';
import { perSession, type Session, type WorkContext } from './context.ts';

const warningsGiven = perSession(() => new Set<string>());

/** The model reads it with its next request. */
export function tellModel(
  { session, conversation }: Pick<WorkContext, 'session' | 'conversation'>,
  text: string,
  images: Image[] = [],
): void {
  session.commit({ type: 'message', agent: conversation, role: 'note', text, ...(images.length && { images }) });
}

export function inform(session: Session, text: string): void {
  session.commit({ type: 'notice', level: 'info', text });
}

export function warn(session: Session, text: string): void {
  session.commit({ type: 'notice', level: 'warning', text });
}

/** For a fault that every turn or step would run into again. */
export function warnOnce(session: Session, text: string): void {
  const given = warningsGiven(session);
  if (!given.has(text)) warn(session, text);
  given.add(text);
}

/** The errors of the turn under way about files that could not be saved. `Turns` empties it. */
export const unsavedFileErrors = perSession(() => new Set<string>());

/** For a user's file that could not be written. The work goes on, but its turn ends as failed. */
export function reportUnsaved(session: Session, text: string): void {
  const errors = unsavedFileErrors(session);
  if (!errors.has(text)) session.commit({ type: 'notice', level: 'error', text });
  errors.add(text);
}
