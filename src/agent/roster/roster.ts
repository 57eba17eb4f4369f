import { basename, join } from 'node:path';
import { UsageError } from '../../text/errors.ts';
import { didYouMean } from '../../text/suggest.ts';
import {
  describeReadError,
  followLinks,
  markdownFilesIn,
  namesIn,
  readInstructions,
  sourceFolders,
} from '../custom/files.ts';
import { parseAgentFile, type AgentDefinition } from './agent-file.ts';
import { BUILT_IN_AGENTS } from './built-in.ts';
import { parseClaudeAgent } from './claude-file.ts';

export interface RosterEntry extends AgentDefinition {
  source: 'built-in' | 'user' | 'project';
  /** A built-in one has none. */
  path?: string;
}

export interface Roster {
  /** In order of name. */
  agents: RosterEntry[];
  /** For each file that could not be loaded, by its agent's name: a sentence that names the file and the fault. */
  faults: Map<string, string>;
  /** Those whose name another file has taken. */
  hidden: RosterEntry[];
}

/** The project's agents hide the user's, which hide the built-in ones. A broken file also hides the agent of that name. */
export async function loadRoster(cwd: string): Promise<Roster> {
  const agents = new Map(
    BUILT_IN_AGENTS.map((agent): [string, RosterEntry] => [agent.name, { ...agent, source: 'built-in' }]),
  );
  const faults = new Map<string, string>();
  const read: RosterEntry[] = [];
  for (const { path: folder, source, repository, isOwn } of sourceFolders(cwd, 'agents', ['.claude'])) {
    for (const file of isOwn ? namesIn(folder).filter((name) => /\.md$/i.test(name)) : markdownFilesIn(folder)) {
      const [name, path] = [basename(file).slice(0, -3).toLowerCase(), join(folder, file)];
      try {
        const text = readInstructions(followLinks(path, repository));
        const agent = await (isOwn ? parseAgentFile : parseClaudeAgent)(name, text);
        const entry = { ...agent, source, path };
        read.push(entry);
        agents.set(agent.name, entry);
        faults.delete(agent.name);
      } catch (error) {
        agents.delete(name);
        faults.set(name, `The agent in ${path} was not loaded. ${describeReadError(error)}`);
      }
    }
  }
  const hidden = read.filter((entry) => agents.get(entry.name) !== entry);
  return { agents: [...agents.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), faults, hidden };
}

/** Whether a name is an agent's, even a broken one's. */
export function isOnRoster({ agents, faults }: Roster, typed: string): boolean {
  const name = typed.toLowerCase();
  return faults.has(name) || agents.some((agent) => agent.name === name);
}

export function findAgent({ agents, faults }: Roster, typed: string): RosterEntry {
  const name = typed.toLowerCase();
  const found = agents.find((agent) => agent.name === name);
  if (found) return found;
  const names = agents.map((agent) => agent.name);
  const hint = didYouMean(name, names) || ` The agents are ${names.join(', ')}.`;
  throw new UsageError(faults.get(name) ?? `There is no agent "${typed}".${hint}`);
}
