import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Location } from './location.ts';
import { listProjectFiles, ripgrep } from './ripgrep.ts';
import { isSecret } from './sensitive.ts';

const MOST_HITS = 200;
const MOST_CHARACTERS = 20_000;
const MATCH_FLAGS = ['--line-number', '--with-filename', '--crlf', '--max-columns=300', '--max-columns-preview'];

export interface Query {
  pattern?: string;
  glob?: string;
}

export interface Findings {
  /** `path:line:text`, or with no pattern the path alone. */
  hits: string[];
  files: Set<string>;
  hasMore: boolean;
}

function flagsFor({ pattern, glob }: Query): string[] {
  return [
    '--sort=path',
    ...(pattern ? [...MATCH_FLAGS, '--engine=auto', `--regexp=${pattern}`] : ['--files']),
    ...(glob ? [`--glob=${glob.replace(/^\.\//, '')}`] : []),
  ];
}

/** Searches a file or folder. The text of a secret is searched only if `place` is itself one. */
export async function find(project: string, place: Location, query: Query, signal: AbortSignal): Promise<Findings> {
  const stats = statSync(place.real);
  const isFolder = stats.isDirectory();
  if (!isFolder && !stats.isFile())
    throw new Error(`${place.name} is a device, pipe or socket, so it can't be searched.`);
  const folder = isFolder ? place.real : dirname(place.real);
  // A glob with a slash in it is read from the project, unless it fits only when read from the searched folder.
  const isFromProject = !place.isOutside && query.glob?.startsWith(`${place.path}/`) === true;
  const [cwd, target] = isFromProject ? [project, place.path] : [folder, isFolder ? '.' : basename(place.real)];
  const prefix = isFromProject ? '' : isFolder ? place.path : dirname(place.path);
  // To ripgrep a glob overrules the ignore files, so `*.js` would bring back what git ignores.
  const listed = isFolder && query.glob ? await listProjectFiles(folder, signal) : undefined;
  const unignored = listed && new Set(listed.map((path) => join(place.path, path)));

  const findings: Findings = { hits: [], files: new Set(), hasMore: false };
  const separator = query.pattern ? '\n' : '\0';
  let room = MOST_CHARACTERS;
  for await (const record of ripgrep({ cwd, target, flags: flagsFor(query), separator, signal })) {
    const [name = '', match] = record.split('\0');
    const path = join(prefix, name);
    if (unignored?.has(path) === false || (query.pattern && !place.isSecret && isSecret(path))) continue;
    const hit = match === undefined ? path : `${path}:${match.replace(/\r$/, '')}`;
    room -= hit.length;
    if (findings.hits.length === MOST_HITS || room < 0) return { ...findings, hasMore: true };
    findings.hits.push(hit);
    findings.files.add(path);
  }
  return findings;
}
