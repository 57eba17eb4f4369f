import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Outcome } from '../../runtime/outcome.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Location } from '../../workspace/location.ts';
import { listFiles, ripgrep, walkOf } from '../../workspace/ripgrep.ts';
import { isSecret } from '../../files/sensitive.ts';
import { requireExisting } from '../../workspace/text-file.ts';
import { defineTool } from '../tool.ts';
import { confirmRead, locateToRead } from './permission.ts';

const MAX_HITS = 200;
const MAX_CHARACTERS = 20_000;
const MATCH_FLAGS = ['--line-number', '--with-filename', '--crlf', '--max-columns=300', '--max-columns-preview'];

const MAX_CONTEXT = 20;

interface Query {
  pattern?: string;
  glob?: string;
  /** How many lines around each match. */
  context?: number;
  /** Square brackets in the glob are part of a name, as in `app/[id]/page.tsx`. */
  hasLiteralBrackets?: boolean;
}

interface Findings {
  /** `path:line:text`, `path-line-text` for the lines around it, or with no pattern the path alone. */
  lines: string[];
  hits: number;
  files: Set<string>;
  hasMore: boolean;
}

function flagsFor({ pattern, glob: given, context, hasLiteralBrackets }: Query): string[] {
  const glob = hasLiteralBrackets ? given?.replace(/(?<!\\)[[\]]/g, '\\$&') : given;
  return [
    '--sort=path',
    ...(pattern ? [...MATCH_FLAGS, '--engine=auto', `--regexp=${pattern}`] : ['--files']),
    ...(context ? [`--context=${Math.min(context, MAX_CONTEXT)}`, '--no-context-separator'] : []),
    ...(glob ? [`--glob=${glob.replace(/^\.\//, '')}`] : []),
  ];
}

/** Searches a file or folder. The text of a secret is searched only if `location` is itself one. */
async function find(project: string, location: Location, query: Query, signal: AbortSignal): Promise<Findings> {
  const stats = statSync(location.real);
  const isFolder = stats.isDirectory();
  if (!isFolder && !stats.isFile())
    throw new Error(`${location.name} is a device, pipe or socket, so it can't be searched.`);
  const folder = isFolder ? location.real : dirname(location.real);
  // A glob with a slash in it is read from the project, unless it fits only when read from the searched folder.
  const isFromProject = !location.isOutside && query.glob?.startsWith(`${location.path}/`) === true;
  const [cwd, target] = isFromProject ? [project, location.path] : [folder, isFolder ? '.' : basename(location.real)];
  const prefix = isFromProject ? '' : isFolder ? location.path : dirname(location.path);
  const walk = isFolder ? await walkOf(project, location, signal) : undefined;
  // The search alone may find ignored files: a glob overrules the ignore files, and it may not read those above it.
  const listed = walk && (query.glob || walk.prefix) ? await listFiles(walk, signal) : undefined;
  const unignored = listed && new Set(listed.map((path) => join(location.path, path)));

  const findings: Findings = { lines: [], hits: 0, files: new Set(), hasMore: false };
  const separator = query.pattern ? '\n' : '\0';
  const flags = [...flagsFor(query), ...(walk?.flags ?? [])];
  let charactersLeft = MAX_CHARACTERS;
  for await (const record of ripgrep({ cwd, target, flags, separator, signal })) {
    const [name = '', match] = record.split('\0');
    const path = join(prefix, name);
    if (unignored?.has(path) === false || (query.pattern && !location.isSecret && isSecret(path))) continue;
    const isAround = match !== undefined && /^\d+-/.test(match);
    const line = match === undefined ? path : `${path}${isAround ? '-' : ':'}${match.replace(/\r$/, '')}`;
    charactersLeft -= line.length;
    if ((findings.hits === MAX_HITS && !isAround) || charactersLeft < 0) return { ...findings, hasMore: true };
    findings.lines.push(line);
    if (isAround) continue;
    findings.hits++;
    findings.files.add(path);
  }
  return findings;
}

const SKIPPED = 'Binary files, secrets and what git ignores are skipped; to search an ignored folder, give it as path.';

function outcomeOf({ pattern }: Query, { lines, hits, files, hasMore }: Findings): Outcome {
  if (!hits) {
    const summary = pattern ? 'No matches' : 'No files';
    return { summary, result: `${summary}. ${SKIPPED}` };
  }
  const found = pattern ? `${plural(hits, 'match', 'matches')} in ${plural(files.size, 'file')}` : plural(hits, 'file');
  const onward = hasMore ? ['[There are more. Narrow the pattern, glob or path.]'] : [];
  return { summary: `Found ${hasMore ? 'over ' : ''}${found}`, result: [...lines, ...onward].join('\n') };
}

export const fileSearch = defineTool({
  name: 'file_search',
  description: 'Find lines matching a regex (ripgrep; (?i) ignores case), or with no pattern list files.',
  schema: z.object({
    pattern: z.string().optional(),
    glob: z.string().optional(),
    path: z.string().optional(),
    context: z.int().min(0).optional(),
  }),
  concurrent: true,
  asksFirst: true,
  label: ({ pattern, glob, path }) => `Search("${oneLine(pattern || glob || path || '*')}")`,
  async run({ path = '.', ...asked }, call) {
    const cwd = call.workspace.root;
    const target = locateToRead(call, path);
    const refusal = await confirmRead(call, target, 'Search here?');
    if (refusal) return refusal;
    requireExisting(target);
    const { pattern, glob } = asked;
    const fitsAFile = async (hasLiteralBrackets: boolean): Promise<boolean> =>
      (await find(cwd, target, { glob, hasLiteralBrackets }, call.signal)).hits > 0;
    const query = { ...asked, hasLiteralBrackets: /^[^!].*\]/.test(glob ?? '') && (await fitsAFile(true)) };
    const findings = await find(cwd, target, query, call.signal);
    // Else a wrong glob would pass for proof that the text is nowhere.
    if (pattern && glob && !findings.hits && !(await fitsAFile(query.hasLiteralBrackets)))
      return { summary: 'No matches', result: `No file matches the glob ${glob}, so nothing was searched. ${SKIPPED}` };
    return outcomeOf(query, findings);
  },
});
