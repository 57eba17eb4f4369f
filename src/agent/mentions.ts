import { statSync, type Stats } from 'node:fs';
import { UsageError } from '../text/errors.ts';
import { locate } from '../workspace/location.ts';
import { AGENT_NAME } from './roster/agent-file.ts';
import { findAgent, isOnRoster, type Roster } from './roster/roster.ts';

/** A message, split into the agents that it begins with and what they are to do. */
export interface Addressees {
  agents: string[];
  job: string;
}

export interface PathMention {
  path: string;
  kind: 'file' | 'folder' | 'missing';
  /** Where only some lines of a file are meant. */
  lines?: { offset: number; limit: number };
}

const MENTION = /(?<=^|[\s([])@(?:"([^"\n]+)"|((?:\\ |\S)+))/g;
const LEADING_MENTIONS = /^(?:\s*@(?:"[^"\n]+"|(?:\\ |\S)+))*/;
const CLOSING_PUNCTUATION = /(?:['’]s)?[.,:;!?)\]'"]{0,8}$/;
/** `:2`, `:2-5`, a compiler's `:2:14` or a web address's `#L2-L5`. */
const LINES = /^(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?$/;
// Narrow enough to leave out most decorators and domains, such as `@pytest.mark.skip` and `@example.com`.
const FILE_EXTENSION = /\.(?!com$|org$|net$)(?:[a-z]\w{0,2}|json|yaml|toml|html|java)$/i;

/** Undefined for whatever can't be a path. */
export function statIn(cwd: string, path: string): Stats | undefined {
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
  const found = new Map<string, PathMention>();
  for (const [, quoted, word = ''] of text.matchAll(MENTION)) {
    const whole = quoted ?? word.replaceAll('\\ ', ' ');
    const written = statIn(cwd, whole) ? whole : whole.replace(CLOSING_PUNCTUATION, '');
    const { path, lines } = statIn(cwd, written) ? { path: written } : splitLines(written);
    const stats = path && path !== '-' ? statIn(cwd, path) : undefined;
    if (stats && !stats.isDirectory()) found.set(written, { path, kind: 'file', lines });
    else if (stats && /\w\/|\/\w/.test(path)) found.set(path, { path, kind: 'folder' });
    else if (!stats && FILE_EXTENSION.test(path)) found.set(path, { path, kind: 'missing' });
  }
  return [...found.values()];
}

function splitLines(written: string): Pick<PathMention, 'path' | 'lines'> {
  const [, path, from, to = from] = LINES.exec(written) ?? [];
  if (path === undefined) return { path: written };
  const ends = [from, to].map((line) => Math.max(1, Number(line)));
  const offset = Math.min(...ends);
  return { path, lines: { offset, limit: Math.max(...ends) - offset + 1 } };
}
