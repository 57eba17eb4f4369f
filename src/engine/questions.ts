import { approvalOf, moveConfirmation, type Confirmation, type ConfirmationMove } from '../../machines/confirmation.ts';
import { Refusal } from '../../machines/refusal.ts';
import type { Answer } from '../protocol/questions.ts';
import type { ConfirmRequest, Verdict } from '../runtime/context.ts';
import { confirmationOf } from './decide.ts';
import type { Recorder } from './recorder.ts';

const RULINGS = { allow: 'ALLOW', ask: 'ASK', deny: 'DENY' } as const;
const ANSWERS = { yes: 'YES', always: 'ALWAYS', all: 'YES', reads: 'YES', no: 'NO', nobody: 'NO' } as const;

function verdictOf(confirmation: Confirmation, answer?: Answer): Verdict {
  const approval = approvalOf(confirmation);
  if (approval)
    return {
      status: 'approved',
      approval,
      always: answer?.kind === 'always',
      all: answer?.kind === 'all',
      reads: answer?.kind === 'reads',
    };
  if (confirmation.value === 'denied') return { status: 'denied' };
  if (answer?.kind === 'no') return { status: 'declined', reason: answer.reason };
  return { status: answer ? 'unanswered' : 'withdrawn' };
}

/** Takes every proposal through the confirmation machine, and holds those that wait for the user. */
export class QuestionQueue {
  private readonly waiting = new Map<string, (move: ConfirmationMove, answer?: Answer) => void>();

  constructor(private readonly recorder: Recorder) {}

  confirm({ ruling, ...question }: ConfirmRequest, signal: AbortSignal): Promise<Verdict> {
    const confirmation = moveConfirmation(confirmationOf(question), { type: RULINGS[ruling] });
    if (confirmation.value !== 'asking' || signal.aborted) return Promise.resolve(verdictOf(confirmation));
    const id = String(this.recorder.commit({ type: 'ask', ...question }).seq);
    this.updateTurn();
    return new Promise((resolve) => {
      const withdraw = (): void => settle({ type: 'WITHDRAW' });
      const settle = (move: ConfirmationMove, answer?: Answer): void => {
        this.recorder.commit({ type: 'settle', id, move, answer });
        this.waiting.delete(id);
        signal.removeEventListener('abort', withdraw);
        this.updateTurn();
        resolve(verdictOf(moveConfirmation(confirmation, this.withKeys(move, question.subject)), answer));
      };
      this.waiting.set(id, settle);
      signal.addEventListener('abort', withdraw);
    });
  }

  /** The first answer wins. */
  answer(id: string, answer: Answer): void {
    const settle = this.waiting.get(id);
    if (!settle) throw new Refusal('That question was answered already, so this answer was not used.');
    settle(answer.kind === 'text' ? { type: 'REPLACE', text: answer.text } : { type: ANSWERS[answer.kind] }, answer);
  }

  /** The user edits a command as it was shown, with its keys masked. */
  private withKeys(move: ConfirmationMove, subject: string): ConfirmationMove {
    if (move.type !== 'REPLACE') return move;
    const { secrets } = this.recorder;
    const text = secrets.restore(move.text, subject);
    secrets.remember(text ?? '');
    return { ...move, text: text ?? move.text };
  }

  private updateTurn(): void {
    const { turn, questions } = this.recorder.state;
    if (turn?.status === 'running' && questions.size) this.recorder.commit({ type: 'move_turn', move: 'ASK' });
    if (turn?.status === 'waiting' && !questions.size) this.recorder.commit({ type: 'move_turn', move: 'RESUME' });
  }
}
