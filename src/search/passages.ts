import type { TermCounter } from './terms.ts';

const ENOUGH_CHARACTERS = 800;
const MOST_CHARACTERS = 1600;
const PROSE = /\.(md|mdx|markdown)$/i;
const HEADING = /^#{1,6} /;

/** Some neighbouring lines of a file. The text itself stays in the file. */
export interface Passage {
  first: number;
  last: number;
  /** A pair of numbers for each different term: the term, and how often it occurs. */
  terms: Int32Array;
}

/** Ends a passage before a heading, at a blank line once it is long enough, or else where it gets too long. */
function* spansOf(lines: string[], isProse: boolean): Generator<[from: number, to: number]> {
  let [from, length, hasBody] = [0, 0, false];
  for (const [index, line] of lines.entries()) {
    const isHeading = isProse && HEADING.test(line);
    const isBlank = !line.trim();
    const isFull = length + line.length > MOST_CHARACTERS || (isBlank && length > ENOUGH_CHARACTERS);
    if (length && (isFull || (isHeading && hasBody))) {
      yield [from, lines.slice(from, index).findLastIndex((kept) => kept.trim()) + from + 1];
      [length, hasBody] = [0, false];
    }
    if (isBlank) continue;
    if (!length) from = index;
    length += line.length + 1;
    hasBody ||= !isHeading;
  }
  if (length) yield [from, lines.findLastIndex((line) => line.trim()) + 1];
}

/** The words of the file's path count as words of each passage. */
export function* passagesOf(path: string, text: string, counter: TermCounter): Generator<Passage> {
  const lines = text.split('\n');
  for (const [from, to] of spansOf(lines, PROSE.test(path))) {
    const counts = counter.count(`${path} ${lines.slice(from, to).join(' ')}`);
    const terms = new Int32Array(counts.size * 2);
    let next = 0;
    counts.forEach((count, term) => {
      terms[next++] = term;
      terms[next++] = count;
    });
    yield { first: from + 1, last: to, terms };
  }
}

export const distinctTerms = ({ terms }: Passage): number => terms.length / 2;
