import MiniSearch, { type AsPlainObject } from 'minisearch';
import type { IndexedFile } from './index-file.ts';
import { distinctTerms, type Passage } from './passages.ts';
import { queryTerms } from './terms.ts';

const MOST_HITS = 10;
const MOST_FROM_ONE_FILE = 3;
const SHORTLIST = 300;
/** So that one long file can't crowd out all the others. */
const SHORTLISTED_FROM_ONE_FILE = 30;

export interface Hit {
  path: string;
  passage: Passage;
  score: number;
}

interface Candidate extends Omit<Hit, 'score'> {
  /** For each term of the query. */
  counts: Uint16Array;
}

/**
 * How often each passage has each term, a row of the table to a passage. It is flat because an object for each passage
 * costs more in garbage collection than the search itself.
 */
function countsIn(passages: Passage[], terms: number[]): Uint16Array {
  // Most terms are ruled out by their low bits, which is several times faster than a search of the query's.
  const sieve = new Uint8Array(1024);
  for (const term of terms) sieve[term & 1023] = 1;
  const table = new Uint16Array(passages.length * terms.length);
  passages.forEach(({ terms: own }, row) => {
    for (let at = 0; at < own.length; at += 2) {
      const term = own[at] ?? 0;
      const place = sieve[term & 1023] ? terms.indexOf(term) : -1;
      if (place >= 0) table[row * terms.length + place] = own[at + 1] ?? 0;
    }
  });
  return table;
}

/** BM25's inverse document frequency, for a term that `having` of `total` passages have. */
function rarity(having: number, total: number): number {
  return Math.log((total + 1) / (having + 0.5));
}

function raritiesIn(table: Uint16Array, terms: number[], total: number): number[] {
  return terms.map((_, place) => {
    let having = 0;
    for (let at = place; at < table.length; at += terms.length) if (table[at]) having++;
    return rarity(having, total);
  });
}

/** The rows with some term: first those with the most terms and the rarest, and among equals the densest. */
function rowsByPromise(table: Uint16Array, passages: Passage[], rarities: number[]): number[] {
  const promise = new Float64Array(passages.length);
  const rows: number[] = [];
  passages.forEach((passage, row) => {
    let found = 0;
    let weight = 0;
    for (let place = 0; place < rarities.length; place++) {
      const count = table[row * rarities.length + place];
      if (!count) continue;
      found++;
      weight += (rarities[place] ?? 0) * (1 + count / (count + distinctTerms(passage) / 16));
    }
    promise[row] = found * weight;
    if (found) rows.push(row);
  });
  return rows.sort((a, b) => Math.sign((promise[b] ?? 0) - (promise[a] ?? 0)));
}

/** The first `most` of `items`, with at most `fromOneFile` from any file. */
function spread<Item>(items: Item[], pathOf: (item: Item) => string, most: number, fromOneFile: number): Item[] {
  const taken: Item[] = [];
  const byFile = new Map<string, number>();
  for (const item of items) {
    const count = (byFile.get(pathOf(item)) ?? 0) + 1;
    byFile.set(pathOf(item), count);
    if (count <= fromOneFile && taken.push(item) === most) break;
  }
  return taken;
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
  const all: Passage[] = [];
  const paths: string[] = [];
  for (const { path, passages } of files) {
    for (const passage of passages) {
      all.push(passage);
      paths.push(path);
    }
  }
  const table = countsIn(all, terms);
  const rarities = raritiesIn(table, terms, all.length);
  const pathAt = (row: number): string => paths[row] ?? '';
  const rows = spread(rowsByPromise(table, all, rarities), pathAt, SHORTLIST, SHORTLISTED_FROM_ONE_FILE);
  const shortlist = rows.map((row): Candidate => ({
    path: pathAt(row),
    passage: all[row] as Passage,
    counts: table.subarray(row * terms.length, (row + 1) * terms.length),
  }));
  // Going by the shortlist, the library would take common terms for rarer than they are.
  const boostTerm = (_term: string, place: number): number =>
    (rarities[place] ?? 1) / rarity(shortlist.filter(({ counts }) => counts[place]).length, all.length);

  const hits = indexOf(shortlist, terms, all)
    .search([...terms.keys()].join(' '), { boostTerm })
    .map(({ id, score }): Hit => ({ ...(shortlist[id as number] as Candidate), score }));
  return spread(hits, ({ path }) => path, MOST_HITS, MOST_FROM_ONE_FILE);
}
