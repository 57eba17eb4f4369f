import type { Intent } from '../protocol/intents.ts';
import type { Answer, QuestionSpec } from '../protocol/questions.ts';

/** `more` means that the next thing typed is the answer's text: an edited command, or a custom prompt. */
export type TypedAnswer = Answer | { kind: 'more' };

/** What a drafted plan's question takes besides yes and no. */
export const PLAN_ANSWERS = { unattended: 'unattended', edited: 'edited' };

/** Reads a line as an answer. Anything that is not clearly one is no answer at all. */
export function parseAnswer(
  line: string,
  { kind, always, all, reads, options = [] }: QuestionSpec,
): TypedAnswer | undefined {
  const [, first = '', reason = ''] = /^([^\s,:]*)[\s,:]*([^]*)$/.exec(line.trim()) ?? [];
  const word = first.toLowerCase();
  if (word === 'n' || word === 'no') return reason ? { kind: 'no', reason } : { kind: 'no' };
  if (reason) return undefined;
  if (kind === 'choice') {
    const number = /^\d+\.?$/.test(word) ? Number(word) : 0;
    const text = options[number - 2];
    return number === 1 ? { kind: 'more' } : text === undefined ? undefined : { kind: 'text', text };
  }
  if (word === 'y' || word === 'yes') return { kind: 'yes' };
  const option = word && options.find((each) => each.startsWith(word));
  if (option) return { kind: 'text', text: option };
  if ((word === 'r' || word === 'reads') && reads) return { kind: 'reads' };
  if (word === 'all' && all !== undefined) return { kind: 'all' };
  if (word === 'a' || word === 'always') {
    if (always !== undefined) return { kind: 'always' };
    if (kind === 'command' || kind === 'write') return { kind: 'yes' };
  }
  if ((word === 'e' || word === 'edit') && (kind === 'command' || kind === 'plan')) return { kind: 'more' };
  if ((word === 'u' || word === 'unattended') && kind === 'plan')
    return { kind: 'text', text: PLAN_ANSWERS.unattended };
  return undefined;
}

export function isExit(line: string): boolean {
  return /^\/?(exit|quit)$/i.test(line.trim());
}

/** `!command` is `run: command`, and `!!command` gets the terminal. `![` begins a picture in Markdown. */
export function parseBang(line: string): { command: string; takesTerminal: boolean } | undefined {
  const [, bangs, command = ''] = /^\s*(!!?)(?![![])([^]*)$/.exec(line) ?? [];
  return bangs === undefined ? undefined : { command: command.trim(), takesTerminal: bangs === '!!' };
}

/** A message is for the model, unless it is the user's own `run:` line. */
export function messageIntent(text: string, attached?: string): Intent {
  const command = /^\s*run:\s*([^]*)$/i.exec(text)?.[1];
  return command === undefined ? { type: 'prompt', text, attached } : { type: 'run_command', command: command.trim() };
}
