import * as z from 'zod';
import type { IndexedFile } from '../search/index-file.ts';
import type { Found, SearchIndex } from '../search/search-index.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { Semaphore } from '../workspace/semaphore.ts';
import { perWorkspace, type NodeContext } from '../runtime/context.ts';
import { ragSources } from './rag-sources.ts';
import { runNode } from '../runtime/nodes.ts';
import { defineTool } from './tool.ts';
import type { Outcome } from '../runtime/outcome.ts';

const LONGEST_PASSAGE = 2400;

const libraryOf = perWorkspace((): { index?: SearchIndex; lock: Semaphore } => ({ lock: new Semaphore(1) }));

async function indexUnderGauge(call: NodeContext, index: SearchIndex, stale: IndexedFile[]): Promise<void> {
  const total = stale.length;
  const { status, result } = await runNode(call, { kind: 'operation', name: 'Index(documents)' }, async (context) => {
    context.start();
    await index.add(stale, context.signal, (current) => context.progress({ current, total, unit: 'files' }));
    const summary = `Indexed ${plural(total, 'file')}`;
    return { summary, result: summary };
  });
  if (status !== 'completed') throw new Error(`The documents could not be indexed. ${result}`);
}

function describe({ path, first, last, score, text }: Found): string {
  const shown = text.length > LONGEST_PASSAGE ? `${text.slice(0, LONGEST_PASSAGE).replace(/\p{Cs}$/u, '')}…` : text;
  return `${path}:${first}-${last} (score ${score.toFixed(1)})\n${shown}`;
}

async function search(call: NodeContext, query: string): Promise<Outcome> {
  const { session, workspace, signal } = call;
  const { SearchIndex } = await import('../search/search-index.ts');
  const index = (libraryOf(workspace).index ??= await SearchIndex.open(workspace.root));
  const [{ paths, faults }] = await Promise.all([
    ragSources(workspace.root, session.invocation.settings['rag.paths'], signal),
    index.forgetChanged(signal),
  ]);
  if (faults.length && !paths.length) throw new Error(faults.join('\n'));
  const { stale, leftOut } = await index.compareWith(paths, signal);
  if (stale.length) await indexUnderGauge(call, index, stale);

  const found = index.search(query);
  const nothing = `No passage in ${plural(paths.length, 'file')} has those words. Try others, or file_search.`;
  const partial = leftOut
    ? [`The index is full, so it lacks ${plural(leftOut, 'file')}. rag.paths can narrow it.`]
    : [];
  return {
    summary: found.length ? `Retrieved ${plural(found.length, 'document')}` : 'No documents',
    result: [...(found.length ? found.map(describe) : [nothing]), ...faults, ...partial].join('\n\n'),
  };
}

export const ragSearch = defineTool({
  name: 'rag_search',
  description: "Rank passages of the project's docs and code by keywords.",
  schema: z.object({ query: z.string().trim().min(1) }),
  concurrent: true,
  label: ({ query }) => `RAG Search("${oneLine(query)}")`,
  run: ({ query }, call) => libraryOf(call.workspace).lock.run(() => search(call, query), call.signal),
});
