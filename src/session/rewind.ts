// How a viewer asks about a rewind.
import type { IntentOf } from '../protocol/intents.ts';
import type { QuestionSpec } from '../protocol/questions.ts';
import { UsageError } from '../text/errors.ts';
import type { TypedAnswer } from './typed.ts';

const PARTS = ['conversation', 'files'] as const;

export const REWIND_QUESTION: QuestionSpec = { kind: 'action', prompt: 'Rewind?', subject: '', options: [...PARTS] };

export function messagesBack(argument: string): number {
  if (/^[1-9]\d*$/.test(argument)) return Number(argument);
  throw new UsageError('Write how many messages to go back, as in: /rewind 2');
}

/** Undefined unless the answer is to go ahead. */
export function rewindScopeOf(answer: TypedAnswer | undefined): IntentOf<'rewind'>['take'] {
  if (answer?.kind === 'yes') return 'both';
  return PARTS.find((part) => answer?.kind === 'text' && answer.text === part);
}
