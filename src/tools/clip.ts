import { formatCount } from '../text/format.ts';

const MOST_CHARACTERS = 30_000;

/** Keeps one answer from a web page or a server from filling the model's context. */
export function clip(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  const kept = text.slice(0, MOST_CHARACTERS).replace(/[\ud800-\udbff]$/, '');
  return `${kept}\n[Cut here: ${formatCount(text.length - kept.length)} more characters.]`;
}
