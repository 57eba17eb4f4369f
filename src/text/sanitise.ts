const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
// An emoji is matched whole, so that its own joiners and variation selectors aren't taken for hidden characters.
const EMOJI_OR_HIDDEN =
  /(\p{Extended_Pictographic}\ufe0f?(?:\p{Emoji_Modifier}?\u200d\p{Extended_Pictographic}\ufe0f?)*)|[^\P{C}\n\t]|[^\P{Z} ]|\p{Default_Ignorable_Code_Point}/gu;

/** Makes outside text safe for a terminal. Line feeds and tabs stay; escape sequences and other controls go. */
export function sanitise(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL, '');
}

/** For text that is about to be approved: nothing is dropped, and what can't be seen is spelled out. */
export function reveal(text: string): string {
  return text.replace(EMOJI_OR_HIDDEN, (found, emoji?: string) => emoji ?? spell(found.codePointAt(0) ?? 0));
}

function spell(code: number): string {
  const hex = code.toString(16).padStart(2, '0');
  return code < 0x80 ? `\\x${hex}` : `\\u{${hex}}`;
}

/** Somebody's words, to be stored and shown with nothing cut. */
export const wholeText = (text: string): string =>
  sanitise(text)
    .replace(/[ \t]+$/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();

/** Outside text as one line, for a title or a row. */
export function oneLine(text: string, limit = 400): string {
  const line = sanitise(text.slice(0, limit * 4))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > limit ? `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}
