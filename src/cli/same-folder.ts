import { sessionsAtWork } from '../journal/catalogue.ts';
import { oneLine } from '../text/sanitise.ts';

/** Tells a session that is about to change the same files as another one. */
export async function warnOfSameFolder(
  { id, cwd }: { id: string; cwd: string },
  warn: (text: string) => void,
): Promise<void> {
  const other = (await sessionsAtWork()).find((session) => session.id !== id && session.cwd === cwd && !session.branch);
  if (!other) return;
  warn(
    `Session ${other.id} (${oneLine(other.title, 40)}) is at work in this folder, so both change the same files. "--branch <name>" gives a session its own copy.`,
  );
}
