import { statSync, type Stats } from 'node:fs';
import { UsageError } from '../text/errors.ts';
import { locate } from '../workspace/location.ts';
import { AGENT_NAME } from './roster/agent-file.ts';
import { findAgent, isOnRoster, loadRoster, type Roster } from './roster/roster.ts';
import { readdir } from 'node:fs/promises';

/** A message, split into the agents that it begins with and what they are to do. */
export interface Addressees {
  agents: string[];
  job: string;
}

export interface PathMention {
  path: string;
  kind: 'file' | 'folder' | 'missing';
}

const MENTION = /(?<=^|[\s([])@(?:"([^"\n]+)"|((?:\\ |\S)+))/g;
const LEADING_MENTIONS = /^(?:\s*@(?:"[^"\n]+"|(?:\\ |\S)+))*/;
const CLOSING_PUNCTUATION = /(?:['’]s)?[.,:;!?)\]'"]{0,8}$/;
// Narrow enough to leave out most decorators and domains, such as `@pytest.mark.skip` and `@example.com`.
const FILE_EXTENSION = /\.(?!com$|org$|net$)(?:[a-z]\w{0,2}|json|yaml|toml|html|java)$/i;

/** Undefined for whatever can't be a path. */
function statIn(cwd: string, path: string): Stats | undefined {
  try {
    return statSync(locate(cwd, path).real);
  } catch {
    return undefined;
  }
}

function nameIn(word: string): string | undefined {
  const name = word.replace(/[,:]$/, '');
  return AGENT_NAME.test(name) ? name : undefined;
}

/** Whether a message may be for agents, by its look alone. */
export function beginsWithName(text: string): boolean {
  const [leading = ''] = LEADING_MENTIONS.exec(text) ?? [];
  return [...leading.matchAll(MENTION)].some(([, , word = '']) => nameIn(word) !== undefined);
}

/** Only the `@`s that a message begins with name agents. Throws for a name that is neither an agent's nor a file's. */
export function addresseesOf(text: string, roster: Roster, cwd: string): Addressees {
  const agents = new Set<string>();
  const takeAgent = (mention: string, _quoted: unknown, word = ''): string => {
    const name = nameIn(word);
    if (name === undefined || (!isOnRoster(roster, name) && statIn(cwd, name))) return mention;
    agents.add(findAgent(roster, name).name);
    return '';
  };
  const job = text.replace(LEADING_MENTIONS, (leading) => leading.replace(MENTION, takeAgent)).trim();
  const [first] = agents;
  if (first && !job) throw new UsageError(`Write the job after the name, such as "@${first} look at src".`);
  return { agents: [...agents], job };
}

/**
 * The `@paths` of a message. What names nothing on the disk is just text, such as `@Override` or `@types/node`, and is
 * `missing` only if it looks like a file's name. A folder needs a slash, since `@test` is as likely a decorator.
 */
export function mentionedPaths(text: string, cwd: string): PathMention[] {
  const found = new Map<string, PathMention['kind']>();
  for (const [, quoted, word = ''] of text.matchAll(MENTION)) {
    const whole = quoted ?? word.replaceAll('\\ ', ' ');
    const path = statIn(cwd, whole) ? whole : whole.replace(CLOSING_PUNCTUATION, '');
    const stats = path && path !== '-' ? statIn(cwd, path) : undefined;
    if (stats && !stats.isDirectory()) found.set(path, 'file');
    else if (stats && /\w\/|\/\w/.test(path)) found.set(path, 'folder');
    else if (!stats && FILE_EXTENSION.test(path)) found.set(path, 'missing');
  }
  return [...found].map(([path, kind]) => ({ path, kind }));
}

const MOST_PATHS = 200;
const UNTYPABLE = /[^\S ]|\p{Cc}/u;

/** One level at a time, and hidden files only after a dot, as in a shell. */
async function pathsBeginning(cwd: string, prefix: string): Promise<string[]> {
  const parent = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const begun = prefix.slice(parent.length);
  if (!statIn(cwd, parent)) return [];
  const names = await readdir(locate(cwd, parent).real).catch((): string[] => []);
  return names
    .filter((name) => name.startsWith(begun) && (begun || !name.startsWith('.')) && !UNTYPABLE.test(name))
    .sort()
    .slice(0, MOST_PATHS)
    .map((name) => `${parent}${name}${statIn(cwd, parent + name)?.isDirectory() ? '/' : ''}`);
}

/** What may follow an `@`: agents first, then paths, written as a message takes them. */
export async function completions(cwd: string, prefix: string): Promise<string[]> {
  const [{ agents }, paths] = await Promise.all([loadRoster(cwd), pathsBeginning(cwd, prefix.replaceAll('\\ ', ' '))]);
  const names = agents.map(({ name }) => name).filter((name) => name.startsWith(prefix.toLowerCase()));
  return [...names, ...paths.map((path) => path.replaceAll(' ', '\\ '))];
}
