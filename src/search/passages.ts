import { stemmer } from 'stemmer';

const WORD = /[\p{L}\p{N}\p{M}_]+/gu;
const UNSPACED = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+)/u;
const BETWEEN_PARTS = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const ACCENTS = /[\u0300-\u036f]/g;
/** Anything longer is a hash or encoded data. */
const MAX_WORD_LENGTH = 64;
const MAX_CACHED_WORDS = 100_000;
const MAX_QUERY_TERMS = 32;
const STOP_WORDS = new Set(
  `a an and are as at be by can do does for from how i in is it of on or that the this to was we what when where which
  who why with`.split(/\s+/),
);

/** With no spaces to go by, each character and each pair of neighbours is a term. */
function unspacedTerms(run: string): string[] {
  const characters = Array.from(run);
  return [...characters, ...characters.slice(1).map((character, index) => characters[index] + character)];
}

/** The stem of each part and of the whole, so that `parseDates` and `parse_date` give the same terms. */
function identifierTerms(word: string): string[] {
  if (word.length > MAX_WORD_LENGTH) return [];
  const parts = word.normalize('NFD').replace(ACCENTS, '').split(BETWEEN_PARTS).filter(Boolean);
  return (parts.length > 1 ? [...parts, parts.join('')] : parts).map((part) => stemmer(part));
}

/** FNV-1a. Numbers are smaller than words and quicker to find, and a rare collision costs one stray passage. */
function hash(term: string): number {
  let value = 0x811c9dc5 | 0;
  for (let index = 0; index < term.length; index++) value = Math.imul(value ^ term.charCodeAt(index), 0x01000193);
  return value;
}

function termsOfWord(word: string): number[] {
  return word
    .normalize('NFKC')
    .split(UNSPACED)
    .flatMap((run, index) => (index % 2 ? unspacedTerms(run) : identifierTerms(run)))
    .map(hash);
}

/** Counts terms. It remembers the words that it has met, since most of them come again. */
export class TermCounter {
  private readonly known = new Map<string, number[]>();

  count(text: string): Map<number, number> {
    if (this.known.size > MAX_CACHED_WORDS) this.known.clear();
    const counts = new Map<number, number>();
    for (const word of text.match(WORD) ?? []) {
      let terms = this.known.get(word);
      if (!terms) this.known.set(word, (terms = termsOfWord(word)));
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return counts;
  }
}

export function queryTerms(query: string): number[] {
  const words: string[] = query.match(WORD) ?? [];
  const meaningful = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  return [...new Set((meaningful.length ? meaningful : words).flatMap(termsOfWord))].slice(0, MAX_QUERY_TERMS);
}

const ENOUGH_CHARACTERS = 800;
const MAX_CHARACTERS = 1600;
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
    const isFull = length + line.length > MAX_CHARACTERS || (isBlank && length > ENOUGH_CHARACTERS);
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
