import * as z from 'zod';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { searchService, searchWeb, type SearchResult } from '../../web/search.ts';
import type { Session } from '../../runtime/context.ts';
import { defineTool, type Tool } from '../tool.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { warnOnce } from '../../runtime/notices.ts';

function describe({ title, url, snippet }: SearchResult, index: number): string {
  return [`${index + 1}. ${oneLine(title, 200)}`, oneLine(url, 2000), oneLine(snippet)].filter(Boolean).join('\n   ');
}

function outcomeOf(results: SearchResult[]): Outcome {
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
      run: async ({ query }, call) => outcomeOf(await searchWeb(service, query, call.signal)),
    }),
  ];
}
