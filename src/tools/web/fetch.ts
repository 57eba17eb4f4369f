import * as z from 'zod';
import { isLocal } from '../../net/address.ts';
import { formatBytes } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { fetchPage, type Page } from '../../web/page.ts';
import { boundedAnswer } from '../long-answer.ts';
import type { NodeContext } from '../../runtime/context.ts';
import { confirmAction } from '../grants.ts';
import { defineTool } from '../tool.ts';
import type { Outcome } from '../../runtime/outcome.ts';

const GAUGE_FROM = 500_000;

function confirmVisit(call: NodeContext, url: URL, from?: URL): Promise<Outcome | undefined> {
  const local = isLocal(url);
  return confirmAction(call, {
    prompt: 'Fetch this page?',
    subject: url.href,
    notes: from ? [`${from.host} redirects here`] : [],
    warnings: local ? ['this address is on this machine or its network'] : [],
    yes: url.host,
    // Leave to read the web is no leave for a page to redirect the model into the user's own network.
    always: local ? 'every host on this machine or its network' : 'every host on the internet',
  });
}

function outcomeOf(call: NodeContext, { url, title, text, bytes, isCut }: Page): Outcome {
  const size = `${isCut ? 'the first ' : ''}${formatBytes(bytes)}`;
  const head = [oneLine(title), url.href, isCut && `[Only ${size} were fetched.]`].filter(Boolean).join('\n');
  return {
    summary: `Fetched ${size}${title ? `: ${oneLine(title, 80)}` : ''}`,
    result: `${head}\n\n${boundedAnswer(call, text) || 'The page has no text. It may need JavaScript, which is not run.'}`,
  };
}

export const webFetch = defineTool({
  name: 'web_fetch',
  description: 'Read a web page as text.',
  schema: z.object({ url: z.string().trim() }),
  concurrent: true,
  asksFirst: true,
  label: ({ url }) => `Fetch(${oneLine(url)})`,
  async run({ url }, call) {
    const page = await fetchPage(url, {
      env: call.session.invocation.env,
      signal: call.signal,
      async beforeVisit(next, from) {
        const refusal = await confirmVisit(call, next, from);
        if (!refusal) call.start();
        return refusal && from ? { ...refusal, result: `It redirects to ${next.href}. ${refusal.result}` } : refusal;
      },
      onProgress(current, total) {
        if (total > GAUGE_FROM) call.progress({ current, total, unit: 'bytes' });
      },
    });
    return 'refusal' in page ? page.refusal : outcomeOf(call, page);
  },
});
