import { isKnownMarker } from '../markers.ts';

// Quotes, bullets, numbers and hashes, in any order. People leave out the space before a checkbox.
const BULLETS = /^[\s>]*(?:(?:[-+*•]|\d{1,9}[.)]|#{1,6})(?:\s+|$|(?=\[.\])))*/u;
// `1.2` and `a)` start no Markdown list, so they number an item only in front of a checkbox.
const OUTLINE_NUMBER = /^(?:\d+(?:\.\d+)+\.?|[a-z][.)])\s+(?=\[[ xX✓!B*~]\])/;
// `[x](…)` is a link. People also type `[]` and `[ x]`.
const BOX = /^\[\s{0,3}([^\s\]]?)\ufe0f?\s{0,3}\](?!\()/u;

export interface ItemLine {
  prefix: string;
  /** The marker with its brackets, or empty. */
  box: string;
  checkbox: string | null;
  text: string;
}

export function splitItemLine(line: string): ItemLine {
  const bullets = BULLETS.exec(line)?.[0] ?? '';
  const prefix = bullets + (OUTLINE_NUMBER.exec(line.slice(bullets.length))?.[0] ?? '');
  const rest = line.slice(prefix.length);
  const [box, inside] = BOX.exec(rest) ?? [];
  const checkbox = inside || ' ';
  const isTagOrLink = !isKnownMarker(checkbox) && (/\p{Lu}/u.test(checkbox) || rest[box?.length ?? 0] === '[');
  const isDefinition = prefix.trim() === '' && /^\[.\]:/.test(rest);
  if (box === undefined || isTagOrLink || isDefinition) {
    return { prefix: bullets, box: '', checkbox: null, text: line.slice(bullets.length) };
  }
  return { prefix, box, checkbox, text: rest.slice(box.length) };
}

/** The same line with another marker, or with one where it had none. */
export function withMarker(line: string, marker: string): string {
  const { prefix, box, text } = splitItemLine(line);
  return `${prefix}[${marker}]${box ? '' : ' '}${text}`;
}
