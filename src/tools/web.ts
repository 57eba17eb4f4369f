import * as z from 'zod';
import { isLocal } from '../net/address.ts';
import { formatBytes, plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { fetchPage, type Page } from '../web/page.ts';
import { boundedAnswer } from './long-answer.ts';
import type { NodeContext, Session } from '../runtime/context.ts';
import { confirmAction } from './grants.ts';
import { defineTool, type Tool } from './tool.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { searchService, searchWeb, type SearchResult } from '../web/search.ts';
import { warnOnce } from '../runtime/notices.ts';

const GAUGE_FROM = 500_000;

function confirmVisit(context: NodeContext, url: URL, from?: URL): Promise<Outcome | undefined> {
  const local = isLocal(url);
  return confirmAction(context, {
    prompt: 'Fetch this page?',
    subject: url.href,
    notes: from ? [`${from.host} redirects here`] : [],
    warnings: local ? ['this address is on this machine or its network'] : [],
    yes: url.host,
    // Separate grants, so that a public page can't redirect the model into the user's own network unasked.
    always: local ? 'every host on this machine or its network' : 'every host on the internet',
  });
}

function pageOutcome(context: NodeContext, { url, title, text, bytes, isCut }: Page): Outcome {
  const size = `${isCut ? 'the first ' : ''}${formatBytes(bytes)}`;
  const head = [oneLine(title), url.href, isCut && `[Only ${size} were fetched.]`].filter(Boolean).join('\n');
  return {
    summary: `Fetched ${size}${title ? `: ${oneLine(title, 80)}` : ''}`,
    result: `${head}\n\n${boundedAnswer(context, text) || 'The page has no text. It may need JavaScript, which is not run.'}`,
  };
}

export const webFetch = defineTool({
  name: 'web_fetch',
  description: 'Read a web page as text.',
  schema: z.object({ url: z.string().trim() }),
  concurrent: true,
  asksFirst: true,
  label: ({ url }) => `Fetch(${oneLine(url)})`,
  async run({ url }, context) {
    context.session.secrets.refuseMasks(url);
    const page = await fetchPage(url, {
      env: context.session.invocation.env,
      signal: context.signal,
      async beforeVisit(next, from) {
        const refusal = await confirmVisit(context, next, from);
        if (!refusal) context.start();
        return refusal && from ? { ...refusal, result: `It redirects to ${next.href}. ${refusal.result}` } : refusal;
      },
      onProgress(current, total) {
        if (total > GAUGE_FROM) context.progress({ current, total, unit: 'bytes' });
      },
    });
    return 'refusal' in page ? page.refusal : pageOutcome(context, page);
  },
});

function describe({ title, url, snippet }: SearchResult, index: number): string {
  return [`${index + 1}. ${oneLine(title, 200)}`, oneLine(url, 2000), oneLine(snippet)].filter(Boolean).join('\n   ');
}

function searchOutcome(results: SearchResult[]): Outcome {
  if (!results.length) return { summary: 'No results', result: 'The search found nothing. Try other or fewer words.' };
  return { summary: `Found ${plural(results.length, 'result')}`, result: results.map(describe).join('\n') };
}

/** The tool, if a provider is set up. */
export function webSearchTools(session: Session): Tool[] {
  const service = searchService(session.invocation);
  if (typeof service === 'string') warnOnce(session, `Web search is off. ${service}`);
  if (typeof service !== 'object') return [];
  return [
    defineTool({
      name: 'web_search',
      description: 'Search the web.',
      schema: z.object({ query: z.string().trim().min(1) }),
      concurrent: true,
      label: ({ query }) => `Web Search("${oneLine(query)}")`,
      run: async ({ query }, context) => searchOutcome(await searchWeb(service, query, context.signal)),
    }),
  ];
}
