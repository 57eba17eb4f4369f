// The ways in which a worker stops short, whether it is Wilk's own agent or another.
import { oneLine } from '../text/sanitise.ts';
import { CapReached } from './caps.ts';
import type { Ending, StepBudget, WorkContext } from './context.ts';
import { tellModel } from './notices.ts';

const MOST_CARRIED_ON = 3;
const CARRY_ON =
  'Your reply was cut off at the token limit. Carry on from exactly where it stopped, and repeat nothing. ' +
  'A call or command that was cut off did not run: send it again whole, or as several smaller ones.';

export const OUT_OF_REQUESTS = {
  status: 'failed',
  stopReason: 'max_turn_requests',
  reason: 'The step has used up its requests. --max-steps gives it more.',
} satisfies Ending;

export class OutOfRequests extends CapReached {
  constructor() {
    super(OUT_OF_REQUESTS.reason);
  }
}

/** False if there is a budget, and nothing left in it. */
export function takeRequest(budget?: StepBudget): boolean {
  if (budget && budget.left <= 0) return false;
  if (budget) budget.left--;
  return true;
}

/** `words` are what the worker said as it refused. */
export function refusal(sentence: string, words = ''): Ending {
  const reason = words.trim() ? `${sentence} It said: ${oneLine(words, 300)}` : sentence;
  return { status: 'failed', stopReason: 'refusal', reason };
}

/** Asks for the rest of a reply, or gives the ending once `cuts` in a row are too many. */
export function carryOn(context: WorkContext, cuts: number): Ending | undefined {
  const reason = `The reply was cut off at the token limit ${cuts} times running.`;
  if (cuts > MOST_CARRIED_ON) return { status: 'stopped', stopReason: 'max_tokens', reason };
  tellModel(context, CARRY_ON);
  return undefined;
}
