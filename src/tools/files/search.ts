import * as z from 'zod';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { find, type Findings, type Query } from '../../workspace/find.ts';
import { locate } from '../../workspace/location.ts';
import { requireExisting } from '../../workspace/text-file.ts';
import { defineTool } from '../tool.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { confirmRead } from './permission.ts';

const SKIPPED = 'Binary files, secrets and what git ignores are skipped; to search an ignored folder, give it as path.';

function outcomeOf({ pattern }: Query, { hits, files, hasMore }: Findings): Outcome {
  if (!hits.length) {
    const summary = pattern ? 'No matches' : 'No files';
    return { summary, result: `${summary}. ${SKIPPED}` };
  }
  const found = pattern
    ? `${plural(hits.length, 'match', 'matches')} in ${plural(files.size, 'file')}`
    : plural(hits.length, 'file');
  const onward = hasMore ? ['[There are more. Narrow the pattern, glob or path.]'] : [];
  return { summary: `Found ${hasMore ? 'over ' : ''}${found}`, result: [...hits, ...onward].join('\n') };
}

export const fileSearch = defineTool({
  name: 'file_search',
  description: 'Find lines matching a regex (ripgrep; (?i) ignores case), or with no pattern list files.',
  schema: z.object({ pattern: z.string().optional(), glob: z.string().optional(), path: z.string().optional() }),
  concurrent: true,
  asksFirst: true,
  label: ({ pattern, glob, path }) => `Search("${oneLine(pattern || glob || path || '*')}")`,
  async run({ path = '.', ...query }, call) {
    const cwd = call.workspace.root;
    const target = locate(cwd, path);
    const refusal = await confirmRead(call, target, 'Search here?');
    if (refusal) return refusal;
    requireExisting(target);
    const findings = await find(cwd, target, query, call.signal);
    const { pattern, glob } = query;
    // Else a wrong glob would pass for proof that the text is nowhere.
    if (pattern && glob && !findings.hits.length && !(await find(cwd, target, { glob }, call.signal)).hits.length)
      return { summary: 'No matches', result: `No file matches the glob ${glob}, so nothing was searched. ${SKIPPED}` };
    return outcomeOf(query, findings);
  },
});
