import { plural } from '../text/format.ts';
import { reveal } from '../text/sanitise.ts';
import { differenceOf, findNear, inStyleOfMatch, withPlainCharacters } from './near-match.ts';

const LONGEST_QUOTE = 2000;

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

const withoutSpace = (text: string): string => text.replace(/[\s\u200b-\u200d\u2060]+/g, '');

/** What a formatter leaves alone. */
const essenceOf = (text: string): string => withPlainCharacters(withoutSpace(text)).replace(/["`]/g, "'");

/** Where `text` has its character of this number, counting only those that are not white space. */
function offsetOfVisible(text: string, number: number): number {
  const visible = /[^\s\u200b-\u200d\u2060]/g;
  for (let seen = 0; seen <= number; seen++) visible.test(text);
  return visible.lastIndex - 1;
}

function lookalikeHint(text: string, find: string): string | undefined {
  const wanted = essenceOf(find);
  const first = wanted ? essenceOf(text).indexOf(wanted) : -1;
  if (first < 0) return undefined;
  const [start, last] = [offsetOfVisible(text, first), offsetOfVisible(text, first + wanted.length - 1)];
  const indent = /[ \t]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '';
  const found = indent + text.slice(start, last + 1);
  const written = reveal(JSON.stringify(found));
  const difference = withoutSpace(found) === withoutSpace(find) ? 'white space' : 'quotes or dashes';
  const remedy = written.length > LONGEST_QUOTE ? 'copy its tabs, spaces and line breaks exactly.' : written;
  return `Line ${lineAt(text, start)} has it with other ${difference}: ${remedy}`;
}

function partialMatchHint(text: string, find: string): string | undefined {
  const lines = find.split('\n');
  const beginning = (count: number): string => `${lines.slice(0, count).join('\n')}\n`;
  let fitting = 0;
  for (let tooMany = lines.length; tooMany - fitting > 1;) {
    const middle = (fitting + tooMany) >> 1;
    if (text.includes(beginning(middle))) fitting = middle;
    else tooMany = middle;
  }
  if (!beginning(fitting).trim()) return undefined;
  const line = lineAt(text, text.indexOf(beginning(fitting)));
  return `It begins at line ${line}, but differs from the file at line ${line + fitting}. Read that again.`;
}

/** Why `find` is not in `text`. It quotes nothing but what `find` holds, since the file may be a secret. */
function whyAbsent(text: string, find: string): string {
  if (/^\d+\t/.test(find)) return 'Leave out the line numbers that file_read adds.';
  return lookalikeHint(text, find) ?? partialMatchHint(text, find) ?? 'Read the file, and copy the text exactly.';
}

const BOM = '\ufeff';
const LINES_NAMED = 5;

export interface Replacement {
  find: string;
  put: string;
  everywhere?: boolean;
  /** With it, the one place that only looks like `find` will do, and it is told how that differs. */
  onNearMatch?: (difference: string) => void;
}

/** A text as the model sees it: no BOM, and line feeds. */
export function withPlainBreaks(text: string): string {
  return text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
}

/** The commoner one. Undefined for a text of one line. */
export function lineEnding(text: string): string | undefined {
  const all = text.split('\n').length - 1;
  if (!all) return undefined;
  return (text.split('\r\n').length - 1) * 2 > all ? '\r\n' : '\n';
}

function withEnding(text: string, ending: string | undefined): string {
  return ending ? text.replace(/\r?\n/g, ending) : text;
}

/** New content for a file, with the BOM and line endings that the file has. */
export function inStyleOf(old: string, content: string): string {
  const text = withEnding(content, lineEnding(old));
  return old.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
}

function offsetsOf(text: string, find: string, stride: number): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(find); at >= 0; at = text.indexOf(find, at + stride)) offsets.push(at);
  return offsets;
}

function offsetsToEdit(name: string, text: string, find: string, everywhere = false): number[] {
  // Occurrences that overlap are ambiguous too.
  const offsets = offsetsOf(text, find, everywhere ? find.length : 1);
  if (!offsets.length) throw new Error(`old_text is not in ${name}, so nothing changed. ${whyAbsent(text, find)}`);
  if (offsets.length === 1 || everywhere) return offsets;
  const lines = offsets.slice(0, LINES_NAMED).map((offset) => lineAt(text, offset));
  const where = `lines ${lines.join(', ')}${offsets.length > LINES_NAMED ? ', …' : ''}`;
  throw new Error(
    `old_text occurs ${plural(offsets.length, 'time')} in ${name} (${where}), so nothing changed. Add the text around it, or set replace_all.`,
  );
}

interface Located {
  wanted: string;
  put: string;
  offsets: number[];
}

/** The replacement as it would have been written for the file's real text, and where that is. */
function nearReplacement(text: string, { find, put, everywhere, onNearMatch }: Replacement): Located | undefined {
  const near = onNearMatch && !everywhere && !text.includes(find) ? findNear(text, find) : undefined;
  const lines = near && inStyleOfMatch(withPlainBreaks(put).split('\n'), find.split('\n'), near.actual);
  if (!lines) return undefined;
  onNearMatch?.(differenceOf(find.split('\n'), near.actual));
  return { wanted: near.actual.join('\n'), put: lines.join('\n'), offsets: [near.offset] };
}

/** Replaces literally, whatever the line endings. Every byte outside the matches stays as it was. */
export function replaceText(name: string, old: string, edit: Replacement): string {
  const [text, find] = [old.replaceAll('\r\n', '\n'), edit.find.replaceAll('\r\n', '\n')];
  const { wanted, put, offsets } = nearReplacement(text, { ...edit, find }) ?? {
    wanted: find,
    put: edit.put,
    offsets: offsetsToEdit(name, text, find, edit.everywhere),
  };
  const usualEnding = lineEnding(old);
  let [inPlain, inOld] = [0, 0];
  const takeUpTo = (offset: number): string => {
    const from = inOld;
    for (; inPlain < offset; inPlain++) inOld += old.startsWith('\r\n', inOld) ? 2 : 1;
    return old.slice(from, inOld);
  };
  const parts = offsets.map((offset) => {
    const kept = takeUpTo(offset);
    return kept + withEnding(put, lineEnding(takeUpTo(offset + wanted.length)) ?? usualEnding);
  });
  return parts.join('') + old.slice(inOld);
}
