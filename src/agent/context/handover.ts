import { withoutMiddle, fitTogether, sizeOf } from '../../text/fit.ts';

/** Shares of the room, each with a ceiling for large windows. */
const SHARES = { instructions: 0.1, progress: 0.08, notes: 0.12 };
const MOST_BYTES = 60_000;

export interface Handover {
  instructions: readonly string[];
  progress?: string;
  notes: string;
  latest?: string;
}

/** What stands in for the older conversation. The user's words and the progress are copied, not left to the summary. */
export function handover(room: number, { instructions, progress = '', notes, latest }: Handover): string {
  const bytesFor = (part: keyof typeof SHARES): number => Math.min(room * SHARES[part], MOST_BYTES);
  const section = (title: string, text?: string): string[] => (text ? [`## ${title}\n${text}`] : []);
  const notesText = withoutMiddle(notes, bytesFor('notes'));
  const progressText = withoutMiddle(progress, bytesFor('progress'));
  // The user's words get whatever the others leave.
  const left = bytesFor('instructions') + bytesFor('notes') + bytesFor('progress') - sizeOf(notesText + progressText);
  return [
    'The conversation was shortened to fit your context. Carry on from here.',
    ...section('What the user wrote, oldest first', fitTogether(instructions, left, '\n---\n')),
    ...section('Notes on the work so far', notesText),
    ...section('Progress', progressText),
    ...section('The latest, cut to fit (read large things in smaller parts)', latest),
  ].join('\n\n');
}
