import type { Answer } from '../protocol/questions.ts';
import type { Question } from '../session/state.ts';
import { PLAN_ANSWERS, isExit, parseAnswer } from '../session/typed.ts';
import { promptOf } from '../session/wording.ts';
import { InputLines } from './input-lines.ts';
import { questionText } from './progress.ts';

const NOBODY: Answer = { kind: 'nobody' };

/** Asks a question in plain mode. `signal` aborts if it is answered elsewhere. */
export async function askInPlain(
  question: Question,
  input: InputLines,
  write: (text: string) => void,
  signal: AbortSignal,
): Promise<Answer | 'exit'> {
  if (question.kind === 'step' || question.kind === 'limit') return NOBODY;
  const readLine = async (prompt: string): Promise<string | undefined> => {
    write(prompt);
    const line = await input.next(signal);
    // Only a terminal echoes the line's end.
    if (line === undefined || !input.isTyped) write('\n');
    return line;
  };

  if (await input.dropTypedAhead()) write('\nWhat was typed before this question does not answer it.\n');
  for (let prompt = questionText(question); ; prompt = `That is no answer. ${promptOf(question)} `) {
    const line = await readLine(prompt);
    if (line === undefined) return NOBODY;
    if (isExit(line)) return 'exit';
    const answer = parseAnswer(line, question);
    if (answer && answer.kind !== 'more') return answer;
    const { file } = question;
    if (answer && file !== undefined) {
      // Piped lines are for Wilk, and standard output may be JSON.
      const stdio = [input.isTyped ? 'inherit' : 'ignore', 2, 'inherit'] as const;
      const { editFile } = await import('../client/editor.ts');
      const failure = await input.lend(() => editFile(file, stdio));
      if (failure) write(`${failure}\n`);
      return { kind: 'text', text: PLAN_ANSWERS.edited };
    }
    const text = answer && (await readLine(question.kind === 'command' ? 'Command: ' : 'Your prompt: '));
    if (text?.trim()) return { kind: 'text', text: text.trim() };
    if (!input.isTyped) {
      // The lines after it were meant for something else too, and a "y" among them must not run a command.
      write('That line is no answer, so this is declined and no more input is read.\n');
      input.end();
      return NOBODY;
    }
  }
}

/** Undefined at the end of input. */
export async function askLine(prompt: string, input: InputLines): Promise<string | undefined> {
  process.stderr.write(`${prompt} `);
  const line = await input.next();
  if (line === undefined || !input.isTyped) process.stderr.write('\n');
  return line;
}

/** A command's own question, not an engine's. Undefined at the end of input. By default it reads standard input. */
export async function askYesOrNo(question: string, shared?: InputLines): Promise<boolean | undefined> {
  const input = shared ?? new InputLines(process.stdin);
  const line = await askLine(`${question} (y/n):`, input);
  if (!shared) input.end();
  return line === undefined ? undefined : /^y(es)?$/i.test(line.trim());
}
