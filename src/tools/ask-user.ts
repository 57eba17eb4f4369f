import * as z from 'zod';
import { CUSTOM_PROMPT } from '../session/wording.ts';
import { oneLine } from '../text/sanitise.ts';
import { defineTool } from './tool.ts';
import type { Outcome } from '../runtime/outcome.ts';

const MOST_OPTIONS = 20;

/** The menu has its own numbers and its own first entry, which models tend to add as well. */
function menuOf(options: string[]): string[] {
  const isNumbered = options.every((option, index) => /^\d+[.)] /.test(option) && parseInt(option) === index + 1);
  const texts = options.map((option) => oneLine(isNumbered ? option.replace(/^\S+/, '') : option));
  return [...new Set(texts)].filter((text) => text && text.toLowerCase() !== CUSTOM_PROMPT.toLowerCase());
}

function unchosen(summary: string, result: string): Outcome {
  return { status: 'skipped', summary, result };
}

export const askUser = defineTool({
  name: 'ask_user',
  description: 'Ask the user to choose. They can also type their own answer.',
  schema: z.object({
    question: z.string().trim().min(1),
    options: z
      .array(z.string())
      .refine((options) => options.length <= MOST_OPTIONS, `Give at most ${MOST_OPTIONS} options`),
  }),
  asksFirst: true,
  label: ({ question }) => `Ask("${oneLine(question)}")`,
  async run({ question, options: offered }, context) {
    const options = menuOf(offered);
    const prompt = 'What would you like to do?';
    const verdict = await context.confirm({ kind: 'choice', prompt, subject: question, options, ruling: 'ask' });
    if (verdict.status === 'declined') {
      const { reason } = verdict;
      return unchosen('None chosen', `The user chose none of these.${reason ? ` They said: ${reason}` : ''}`);
    }
    if (verdict.status !== 'approved') {
      return unchosen('Nobody to answer', "Nobody was there to answer. Don't choose for them: ask in your reply.");
    }
    const { text } = verdict.approval;
    // `wilk tasks approve` can only say yes, which approves the question as it stands.
    if (text === question) return { summary: 'Yes', result: 'The user said yes, and named no option.' };
    const result = `The user ${options.includes(text) ? 'chose' : 'answered'}: ${text}`;
    const menu = options.map((option) => `${option === text ? '●' : '○'} ${option}`);
    return { summary: oneLine(text), result, detail: [question, ...menu, result].join('\n') };
  },
});
