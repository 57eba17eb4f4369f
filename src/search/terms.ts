import { stemmer } from 'stemmer';

const WORD = /[\p{L}\p{N}\p{M}_]+/gu;
const UNSPACED = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+)/u;
const BETWEEN_PARTS = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const ACCENTS = /[\u0300-\u036f]/g;
/** Anything longer is a hash or encoded data. */
const LONGEST_WORD = 64;
const MOST_REMEMBERED = 100_000;
const MOST_QUERY_TERMS = 32;
const FILLERS = new Set(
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
  if (word.length > LONGEST_WORD) return [];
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
    if (this.known.size > MOST_REMEMBERED) this.known.clear();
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
  const telling = words.filter((word) => !FILLERS.has(word.toLowerCase()));
  return [...new Set((telling.length ? telling : words).flatMap(termsOfWord))].slice(0, MOST_QUERY_TERMS);
}
