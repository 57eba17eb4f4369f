import MiniSearch, { type AsPlainObject } from 'minisearch';
import type { IndexedFile } from './index-file.ts';
import { countIn, type Passage } from './passages.ts';
import { queryTerms } from './terms.ts';

const MOST_HITS = 10;
const MOST_FROM_ONE_FILE = 3;

export interface Hit {
  path: string;
  passage: Passage;
  score: number;
}

/**
 * A MiniSearch of a whole project takes seconds to build or load, and hundreds of megabytes. So each query gets one
 * in the library's stored form, with the totals of all passages and the postings of its own terms alone.
 */
function indexFor(terms: string[], passages: Passage[]): MiniSearch {
  const stored: AsPlainObject = {
    serializationVersion: 2,
    documentCount: passages.length,
    nextId: passages.length,
    averageFieldLength: [passages.reduce((sum, { size }) => sum + size, 0) / passages.length],
    fieldIds: { text: 0 },
    documentIds: {},
    fieldLength: {},
    storedFields: {},
    index: [],
  };
  for (const term of terms) {
    const postings: Record<number, number> = {};
    passages.forEach((passage, id) => {
      const count = countIn(passage, term);
      if (!count) return;
      postings[id] = count;
      stored.documentIds[id] = id;
      stored.fieldLength[id] = [passage.size];
    });
    stored.index.push([term, { 0: postings }]);
  }
  return MiniSearch.loadJS(stored, { fields: ['text'], tokenize: (text) => text.split(' ') });
}

/** The best passages by BM25, best first. */
export function rank(files: IndexedFile[], query: string): Hit[] {
  const terms = queryTerms(query);
  const passages = files.flatMap((file) => file.passages);
  const paths = files.flatMap((file) => file.passages.map(() => file.path));
  const hits: Hit[] = [];
  for (const { id, score } of indexFor(terms, passages).search(terms.join(' '))) {
    const [path, passage] = [paths[id as number], passages[id as number]];
    if (!path || !passage || hits.filter((hit) => hit.path === path).length === MOST_FROM_ONE_FILE) continue;
    if (hits.push({ path, passage, score }) === MOST_HITS) break;
  }
  return hits;
}
