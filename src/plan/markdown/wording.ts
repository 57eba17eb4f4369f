import { fieldOf } from './fields.ts';
import { splitItemLine } from './item-line.ts';
import { isCommandLabel, readLabel } from './labels.ts';

const CODE_OR_COMMENT = /(`[^`]*`)|<!--(?:(?!<!--).)*?-->/g;
const ESCAPED = /^([a-z\d ]*)\\(?=[!-/:-@[-`{-~•：])/i;
const OPENS_BLOCK = /^(?:>|`?(?:&&|\|)|```|~~~|<!--|[-*_= ]+$)/;

/** An item's text as the plan keeps it: one line, without comments. */
export function tidy(text: string): string {
  return text.replace(CODE_OR_COMMENT, '$1').replace(/\s+/g, ' ').trim();
}

export function unescapeText(written: string): string {
  return tidy(written).replace(ESCAPED, '$1');
}

/** Keeps a text that starts like a bullet, a marker, a command or a field from being read as one. */
export function escapeText(text: string): string {
  const label = readLabel(text);
  const isLabel = label && (isCommandLabel(label) || fieldOf(label, 0, text));
  const isAmbiguous =
    splitItemLine(`- ${text}`).text !== text || OPENS_BLOCK.test(text) || ESCAPED.test(text) || isLabel;
  return isAmbiguous ? text.replace(/^[a-z\d ]*/i, '$&\\') : text;
}

/** The same for a note, but one such as `model: strong` is meant to be read as a field again. */
export function escapeNote(note: string): string {
  const label = readLabel(note);
  const field = label && fieldOf(label, 0, note);
  return typeof field === 'object' && field.key === 'choice' ? note : escapeText(note);
}
