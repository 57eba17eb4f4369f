import type { StepNotes } from '../../git/trailers.ts';
import type { Step } from '../../plan/model.ts';

/** A step that is taken up again: after a reply, or since it no longer fits the branch's base. */
export interface Reopening {
  /** Why, for its worker. */
  told: string[];
  /** A commit of its work so far, which the branch lacks. */
  work?: string;
  /** Its commit on the old base, whose subject and note the new one keeps. */
  replaces?: StepNotes;
  /** A reply has added it to the plan. */
  isNew?: boolean;
}

/** What a worker hears of the user's words, and of what it had said itself. */
export function toldOfReply(
  words: string,
  { status, reason, note, doubts = [], testsChanged, proof }: Partial<Step> & { note?: string } = {},
  isLanded = false,
): string[] {
  const lines = [
    isLanded && 'This step has landed, and its work is in the files. Change it as the user asks below.',
    note && `Your note on it was: ${note}`,
    status === 'BLOCKED' && reason && `You were blocked, and said: ${reason}`,
    status === 'FAILED' && reason && `It failed: ${reason}`,
    proof === 'broken' && 'Its check passed then, and fails now.',
    testsChanged && `It passed only with these tests changed: ${testsChanged.join(', ')}`,
    ...doubts.map(({ detail }) => `It was doubted: ${detail}`),
    `The user replies:\n${words}`,
  ];
  return lines.filter((line) => typeof line === 'string' && line !== '') as string[];
}
