import { isKnownMarker } from '../markers.ts';

// Quotes, bullets, numbers and hashes, in any order. People leave out the space before a checkbox.
const PREFIX = /^[\s>]*(?:(?:[-+*•]|\d{1,9}[.)]|#{1,6})(?:\s+|$|(?=\[.\])))*/u;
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
  const prefix = PREFIX.exec(line)?.[0] ?? '';
  const rest = line.slice(prefix.length);
  const [box, inside] = BOX.exec(rest) ?? [];
  const checkbox = inside || ' ';
  const isTagOrLink = !isKnownMarker(checkbox) && (/\p{Lu}/u.test(checkbox) || rest[box?.length ?? 0] === '[');
  if (box === undefined || isTagOrLink) return { prefix, box: '', checkbox: null, text: rest };
  return { prefix, box, checkbox, text: rest.slice(box.length) };
}

/** The same line with another marker, or with one where it had none. */
export function withMarker(line: string, marker: string): string {
  const { prefix, box, text } = splitItemLine(line);
  return `${prefix}[${marker}]${box ? '' : ' '}${text}`;
}
