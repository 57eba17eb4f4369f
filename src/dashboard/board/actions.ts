// What the board does to a session without opening it. Each gives a line that says how it went.
import { TextBuffer } from '../../../widgets/editor/buffer.ts';
import { callEngine } from '../../client/connection.ts';
import { stopEngine } from '../../client/engine-process.ts';
import { stateOfSession } from '../../journal/catalogue.ts';
import type { SessionSummary } from '../../session/summary.ts';
import { parseAnswer, type TypedAnswer } from '../../session/typed.ts';
import { promptOf } from '../../session/wording.ts';
import { oneLine } from '../../text/sanitise.ts';
import { pagingKey, showQuestion, type ShownQuestion } from '../input/questions.ts';
import type { Board } from './board.ts';

/** Undefined if the user goes back. */
function askOnBoard(board: Board, { question, view }: ShownQuestion): Promise<TypedAnswer | undefined> {
  const { dialogs } = board;
  const buffer = new TextBuffer();
  return new Promise((resolve) => {
    const accept = (): void => {
      const answer = parseAnswer(buffer.text, question);
      if (!answer) return void (board.flash = 'That is no answer. To decline with a reason, begin with n.');
      resolve(answer);
      dialogs.close();
    };
    dialogs.open({
      label: promptOf(question),
      buffer,
      keys: [{ keys: ['enter'], about: 'Answer', hint: 'answer', run: accept }, pagingKey(() => view)],
      above: (width, height) => view.lines(width, height),
      onClose: () => resolve(undefined),
    });
    board.loop.drawNow();
  });
}

/** The answer goes to the question that was shown, whatever the session has asked since. */
export async function answerOnBoard(board: Board, { id, title }: SessionSummary): Promise<string | undefined> {
  const { question, plan } = stateOfSession(id) ?? {};
  if (!question) return 'That question is no longer open.';
  const answer = await askOnBoard(board, showQuestion(question, plan));
  if (!answer) return undefined;
  // The board can't edit a command, so it opens the session.
  if (answer.kind === 'more') {
    board.leave({ resume: id });
    return undefined;
  }
  const reply = await callEngine(id, { type: 'answer', id: question.id, answer });
  if (!reply) return 'That session has just stopped.';
  return reply.ok ? `Answered "${oneLine(title, 50)}".` : reply.text;
}

export async function stopOnBoard(board: Board, { id, title }: SessionSummary): Promise<string | undefined> {
  const name = `"${oneLine(title, 40)}"`;
  const asked = showQuestion({
    kind: 'action',
    prompt: `Stop ${name}?`,
    subject: 'Its turn and its jobs end. It can be carried on later.',
  });
  if ((await askOnBoard(board, asked))?.kind !== 'yes') return undefined;
  return (await stopEngine(id)) ? `Stopped ${name}.` : `${name} was not running.`;
}
