import { plural } from '../text/format.ts';
import { lineAt, whyAbsent } from './near-miss.ts';

const BOM = '\ufeff';
const LINES_NAMED = 5;

export interface Replacement {
  find: string;
  put: string;
  everywhere?: boolean;
}

/** A text as the model sees it: no BOM, and line feeds. */
export function plainText(text: string): string {
  return text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
}

/** The commoner one. Undefined for a text of one line. */
function lineEnding(text: string): string | undefined {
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

function placesOf(text: string, find: string, stride: number): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(find); at >= 0; at = text.indexOf(find, at + stride)) places.push(at);
  return places;
}

function placesToEdit(name: string, text: string, find: string, everywhere = false): number[] {
  // Occurrences that overlap are ambiguous too.
  const places = placesOf(text, find, everywhere ? find.length : 1);
  if (!places.length) throw new Error(`old_text is not in ${name}, so nothing changed. ${whyAbsent(text, find)}`);
  if (places.length === 1 || everywhere) return places;
  const lines = places.slice(0, LINES_NAMED).map((place) => lineAt(text, place));
  const where = `lines ${lines.join(', ')}${places.length > LINES_NAMED ? ', …' : ''}`;
  throw new Error(
    `old_text occurs ${plural(places.length, 'time')} in ${name} (${where}), so nothing changed. Add the text around it, or set replace_all.`,
  );
}

/** Replaces literally, whatever the line endings. Every byte outside the matches stays as it was. */
export function replaceText(name: string, old: string, { find, put, everywhere }: Replacement): string {
  const wanted = find.replaceAll('\r\n', '\n');
  const places = placesToEdit(name, old.replaceAll('\r\n', '\n'), wanted, everywhere);
  const usualEnding = lineEnding(old);
  let [inPlain, inOld] = [0, 0];
  const takeUpTo = (place: number): string => {
    const from = inOld;
    for (; inPlain < place; inPlain++) inOld += old.startsWith('\r\n', inOld) ? 2 : 1;
    return old.slice(from, inOld);
  };
  const parts = places.map((place) => {
    const kept = takeUpTo(place);
    return kept + withEnding(put, lineEnding(takeUpTo(place + wanted.length)) ?? usualEnding);
  });
  return parts.join('') + old.slice(inOld);
}
