import MiniSearch, { type AsPlainObject } from 'minisearch';
import type { IndexedFile } from './index-file.ts';
import { distinctTerms, type Passage } from './passages.ts';
import { queryTerms } from './terms.ts';

const MOST_HITS = 10;
const MOST_FROM_ONE_FILE = 3;
const SHORTLIST = 1000;

export interface Hit {
  path: string;
  passage: Passage;
  score: number;
}

/** A passage with some term of the query. */
interface Candidate extends Hit {
  /** For each term of the query. */
  counts: number[];
}

function candidatesIn(files: IndexedFile[], terms: number[]): Candidate[] {
  // Most terms are ruled out by their low bits, which is several times faster than a search of the query's.
  const sieve = new Uint8Array(1024);
  for (const term of terms) sieve[term & 1023] = 1;
  const candidates: Candidate[] = [];
  for (const { path, passages } of files) {
    for (const passage of passages) {
      let counts: number[] | undefined;
      for (let at = 0; at < passage.terms.length; at += 2) {
        const term = passage.terms[at] ?? 0;
        const place = sieve[term & 1023] ? terms.indexOf(term) : -1;
        if (place >= 0) (counts ??= terms.map(() => 0))[place] = passage.terms[at + 1] ?? 0;
      }
      if (counts) candidates.push({ path, passage, counts, score: 0 });
    }
  }
  return candidates;
}

/** BM25's inverse document frequency for each term, if `candidates` are all that have it among `total` passages. */
function raritiesIn(candidates: Candidate[], terms: number[], total: number): number[] {
  return terms.map((_, place) => {
    const having = candidates.reduce((sum, { counts }) => sum + (counts[place] ? 1 : 0), 0);
    return Math.log((total + 1) / (having + 0.5));
  });
}

/** Those with the most terms and the rarest, and among equals the densest. */
function shortlistOf(candidates: Candidate[], rarities: number[]): Candidate[] {
  for (const candidate of candidates) {
    const size = distinctTerms(candidate.passage);
    let [found, weight] = [0, 0];
    candidate.counts.forEach((count, place) => {
      if (!count) return;
      found++;
      weight += (rarities[place] ?? 0) * (1 + count / (count + size / 16));
    });
    candidate.score = found * weight;
  }
  return candidates.sort((a, b) => b.score - a.score).slice(0, SHORTLIST);
}

/**
 * A MiniSearch of a whole project takes seconds to build or load. So each query gets one in the library's stored
 * form, with the totals of all passages and the postings of the shortlist alone. A term is its place in the query.
 */
function indexOf(shortlist: Candidate[], terms: number[], all: Passage[]): MiniSearch {
  const byId = <Value>(valueOf: (candidate: Candidate, id: number) => Value): [number, Value][] =>
    shortlist.map((candidate, id) => [id, valueOf(candidate, id)]);
  const stored: AsPlainObject = {
    serializationVersion: 2,
    documentCount: all.length,
    nextId: all.length,
    averageFieldLength: [all.reduce((sum, passage) => sum + distinctTerms(passage), 0) / all.length],
    fieldIds: { text: 0 },
    documentIds: Object.fromEntries(byId((_, id) => id)),
    fieldLength: Object.fromEntries(byId(({ passage }) => [distinctTerms(passage)])),
    storedFields: {},
    index: terms.map((_, place) => [
      String(place),
      { 0: Object.fromEntries(byId(({ counts }) => counts[place] ?? 0).filter(([, count]) => count)) },
    ]),
  };
  return MiniSearch.loadJS(stored, { fields: ['text'] });
}

/** The best passages by BM25, best first. */
export function rank(files: IndexedFile[], query: string): Hit[] {
  const terms = queryTerms(query);
  const all = files.flatMap(({ passages }) => passages);
  const candidates = candidatesIn(files, terms);
  const rarities = raritiesIn(candidates, terms, all.length);
  const shortlist = shortlistOf(candidates, rarities);
  // Going by the shortlist, the library would take common terms for rarer than they are.
  const seeming = raritiesIn(shortlist, terms, all.length);
  const boostTerm = (_term: string, place: number): number => (rarities[place] ?? 1) / (seeming[place] ?? 1);

  const hits: Hit[] = [];
  for (const { id, score } of indexOf(shortlist, terms, all).search([...terms.keys()].join(' '), { boostTerm })) {
    const found = shortlist[id as number];
    if (!found || hits.filter(({ path }) => path === found.path).length === MOST_FROM_ONE_FILE) continue;
    if (hits.push({ ...found, score }) === MOST_HITS) break;
  }
  return hits;
}
