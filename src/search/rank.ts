import type { IndexedFile } from './index-file.ts';
import { queryTerms, distinctTerms, type Passage } from './passages.ts';

const MAX_HITS = 10;
const MAX_HITS_PER_FILE = 3;
/** BM25+: how soon repeats of a term stop counting, how much length counts, and the least that a match is worth. */
const [K, B, DELTA] = [1.2, 0.7, 0.5];

export interface Hit {
  path: string;
  passage: Passage;
  score: number;
}

/**
 * How often each passage has each term, at `passage * terms.length + term`. It is flat because an object for each
 * passage costs more in garbage collection than the search itself.
 */
function countsIn(passages: Passage[], terms: number[]): Uint16Array {
  // Most terms are ruled out by their low bits, which is several times faster than a search of the query's.
  const sieve = new Uint8Array(1024);
  for (const term of terms) sieve[term & 1023] = 1;
  const table = new Uint16Array(passages.length * terms.length);
  passages.forEach(({ terms: own }, index) => {
    for (let at = 0; at < own.length; at += 2) {
      const term = own[at] ?? 0;
      const column = sieve[term & 1023] ? terms.indexOf(term) : -1;
      if (column >= 0) table[index * terms.length + column] = own[at + 1] ?? 0;
    }
  });
  return table;
}

/** BM25+ for each passage, times the number of the query's terms that it has. */
function scoresOf(passages: Passage[], terms: number[]): number[] {
  const table = countsIn(passages, terms);
  const averageLength = passages.reduce((sum, passage) => sum + distinctTerms(passage), 0) / passages.length;
  const rarities = terms.map((_, column) => {
    let having = 0;
    for (let at = column; at < table.length; at += terms.length) if (table[at]) having++;
    return Math.log((passages.length + 1) / (having + 0.5));
  });
  return passages.map((passage, index) => {
    const damping = K * (1 - B + (B * distinctTerms(passage)) / averageLength);
    let [found, sum] = [0, 0];
    for (let column = 0; column < terms.length; column++) {
      const count = table[index * terms.length + column];
      if (!count) continue;
      found++;
      sum += (rarities[column] ?? 0) * (DELTA + (count * (K + 1)) / (count + damping));
    }
    return found * sum;
  });
}

/** The best passages, best first. A search library would need seconds to build or load a whole project's index. */
export function rank(files: IndexedFile[], query: string): Hit[] {
  const all: Passage[] = [];
  for (const { passages } of files) all.push(...passages);
  const scores = scoresOf(all, queryTerms(query));
  const best = (hits: Hit[], count: number): Hit[] => hits.sort((a, b) => b.score - a.score).slice(0, count);
  let next = 0;
  const hits = files.flatMap(({ path, passages }) => {
    const scored = passages.map((passage) => ({ path, passage, score: scores[next++] ?? 0 }));
    const matching = scored.filter(({ score }) => score > 0);
    return best(matching, MAX_HITS_PER_FILE);
  });
  return best(hits, MAX_HITS);
}
