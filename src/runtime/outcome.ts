import type { NodeFacts } from '../protocol/nodes.ts';
import { messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Verdict } from './context.ts';

/** How the work of a node ended. */
export interface Outcome extends NodeFacts {
  /** `completed` unless given. */
  status?: 'completed' | 'failed' | 'skipped' | 'interrupted' | 'unknown';
  summary: string;
  result: string;
}

export const INTERRUPTED: Outcome = {
  status: 'interrupted',
  summary: 'Interrupted',
  result: 'The user interrupted this.',
};

/** Whatever interrupted work throws, it was interrupted. */
export function outcomeOfError(signal: AbortSignal, error: unknown): Outcome {
  const result = messageOf(error);
  return signal.aborted ? INTERRUPTED : { status: 'failed', summary: oneLine(result), result };
}

/** The outcome of a call that did not get its approval. */
export function notApproved({ status, reason }: Exclude<Verdict, { status: 'approved' }>): Outcome {
  const because = reason ? `: ${reason}` : '';
  const told = {
    declined: [
      `Declined${because}`,
      `The user declined, so this was not done.${reason ? ` Their reason: ${reason}` : ''}`,
    ],
    unanswered: ['Nobody to approve it', 'Nobody was there to approve this, so it was not done.'],
    denied: ['Denied by a rule', "The user's rules forbid this, so it was not done. Don't try to get around them."],
    withdrawn: ['No longer needed', 'This was not done.'],
  } as const;
  return { status: 'skipped', summary: told[status][0], result: told[status][1] };
}
