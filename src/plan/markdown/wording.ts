import { fieldOf } from './fields.ts';
import { splitItemLine } from './item-line.ts';
import { isCommandLabel, readLabel } from './labels.ts';

const CODE_OR_COMMENT = /(`[^`]*`)|<!--(?:(?!<!--).)*?-->/g;
const ESCAPED = /^([a-z\d ]*)\\(?=[!-/:-@[-`{-~•：])/i;
const ENTITY = /^&#(4[235]|4[89]|5[0-7]|91);/;
const OPENS_BLOCK = /^(?:>|`?(?:&&|\|)|```|~~~|<!--|[-*_= ]+$)/;

/** An item's text as the plan keeps it: one line, without comments. */
export function tidy(text: string): string {
  return (text.includes('<!--') ? text.replace(CODE_OR_COMMENT, '$1') : text).replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

export function unescapeText(written: string): string {
  const text = tidy(written);
  return ENTITY.test(text)
    ? text.replace(ENTITY, (_entity, code: string) => String.fromCharCode(Number(code)))
    : text.replace(ESCAPED, '$1');
}

/** Keeps a text that starts like a bullet, a marker, a command or a field from being read as one. */
export function escapeText(text: string): string {
  const label = readLabel(text);
  const isLabel = label && (isCommandLabel(label) || fieldOf(label, 0, text));
  const isAmbiguous =
    splitItemLine(`- ${text}`).text !== text ||
    OPENS_BLOCK.test(text) ||
    ESCAPED.test(text) ||
    ENTITY.test(text) ||
    isLabel;
  if (!isAmbiguous) return text;
  const escaped = text.replace(/^[a-z\d ]*/i, '$&\\');
  // A box with a backslash is still a box.
  return splitItemLine(escaped).checkbox === null ? escaped : `&#${text.charCodeAt(0)};${text.slice(1)}`;
}

/** The same for a note, but one such as `model: strong` is meant to be read as a field again. */
export function escapeNote(note: string): string {
  const label = readLabel(note);
  const field = label && fieldOf(label, 0, note);
  return typeof field === 'object' && field.key === 'choice' ? note : escapeText(note);
}
