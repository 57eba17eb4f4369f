import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { perWorkspace, type NodeContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Outcome } from '../runtime/outcome.ts';
import type { IndexedFile } from '../search/index-file.ts';
import type { Found, SearchIndex } from '../search/search-index.ts';
import { messageOf } from '../text/errors.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { locate } from '../workspace/location.ts';
import { listFiles, walkOf } from '../workspace/ripgrep.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { isSecret } from '../files/sensitive.ts';
import { requireExisting } from '../workspace/text-file.ts';
import { defineTool } from './tool.ts';

const GENERATED = /\.(lock|map|svg|min\.js|min\.css)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$/;

async function filesUnder(project: string, entry: string, signal: AbortSignal): Promise<string[]> {
  const source = locate(project, entry);
  // A project needs no trust to name a path inside itself, so such a path must not lead out.
  if (source.isOutside && !isAbsolute(source.name))
    throw new Error(`${source.name} is a link out of the project. To search there, name the place it leads to.`);
  if (source.isSecret) throw new Error(`${source.name} may hold secrets, which are never indexed.`);
  requireExisting(source);
  if (!statSync(source.real).isDirectory()) return [source.path];
  const prefix = source.path === '.' ? '' : `${source.path}/`;
  const paths = (await listFiles(await walkOf(project, source, signal), signal)).map((path) => prefix + path);
  return paths.filter((path) => !isSecret(path) && !GENERATED.test(path));
}

/** The files that `rag.paths` names, and a sentence for each entry that can't be used. */
async function ragSources(
  project: string,
  entries: string[],
  signal: AbortSignal,
): Promise<{ paths: string[]; errors: string[] }> {
  const listings = await Promise.allSettled(
    (entries.length ? entries : ['.']).map((entry) => filesUnder(project, entry, signal)),
  );
  signal.throwIfAborted();
  return {
    paths: [...new Set(listings.flatMap((listing) => (listing.status === 'fulfilled' ? listing.value : [])))],
    errors: listings.flatMap((listing) =>
      listing.status === 'rejected' ? `In the setting rag.paths: ${messageOf(listing.reason)}` : [],
    ),
  };
}

const MAX_PASSAGE_LENGTH = 2400;

const indexOf = perWorkspace((): { index?: SearchIndex; lock: Semaphore } => ({ lock: new Semaphore(1) }));

async function indexWithProgress(call: NodeContext, index: SearchIndex, stale: IndexedFile[]): Promise<void> {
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
  const shown =
    text.length > MAX_PASSAGE_LENGTH ? `${text.slice(0, MAX_PASSAGE_LENGTH).replace(/\p{Cs}$/u, '')}…` : text;
  return `${path}:${first}-${last} (score ${score.toFixed(1)})\n${shown}`;
}

async function search(call: NodeContext, query: string): Promise<Outcome> {
  const { session, workspace, signal } = call;
  const { SearchIndex } = await import('../search/search-index.ts');
  const index = (indexOf(workspace).index ??= await SearchIndex.open(workspace.root));
  const [{ paths, errors }] = await Promise.all([
    ragSources(workspace.root, session.invocation.settings['rag.paths'], signal),
    index.forgetChanged(signal),
  ]);
  if (errors.length && !paths.length) throw new Error(errors.join('\n'));
  const { stale, leftOut } = await index.compareWith(paths, signal);
  if (stale.length) await indexWithProgress(call, index, stale);

  const found = index.search(query);
  const nothing = `No passage in ${plural(paths.length, 'file')} has those words. Try others, or file_search.`;
  const partial = leftOut
    ? [`The index is full, so it lacks ${plural(leftOut, 'file')}. rag.paths can narrow it.`]
    : [];
  return {
    summary: found.length ? `Retrieved ${plural(found.length, 'document')}` : 'No documents',
    result: [...(found.length ? found.map(describe) : [nothing]), ...errors, ...partial].join('\n\n'),
  };
}

export const ragSearch = defineTool({
  name: 'rag_search',
  description: "Rank passages of the project's docs and code by keywords.",
  schema: z.object({ query: z.string().trim().min(1) }),
  concurrent: true,
  label: ({ query }) => `RAG Search("${oneLine(query)}")`,
  run: ({ query }, call) => indexOf(call.workspace).lock.run(() => search(call, query), call.signal),
});
