import { backticksAround } from './format.ts';
import { oneLine } from './sanitise.ts';

/** Outside text as one line of Markdown that shows just that text. */
export const escapeMarkdown = (text: string, limit = 2000): string =>
  oneLine(text, limit).replace(/[\\`*_[\]<>&~|#$@]/g, '\\$&');

/** In a fence that the text can't close. */
export function fenced(text: string, language = 'text'): string {
  const ticks = backticksAround(text, 3);
  return `${ticks}${language}\n${text}\n${ticks}`;
}
